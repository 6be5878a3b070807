"""The project's own files agree with each other."""

import re
import subprocess
import sys
import tomllib

import pytest
import yaml

import topicweft
from docs.config_reference import config_page
from docs.quote_results import refreshed
from topicweft.reproduce.config import parse_config
from topicweft.runtime.sources import project_root

ROOT = project_root()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_config_page_is_current():
    assert (ROOT / "docs/config.md").read_text(encoding="utf-8") == config_page(), "run `make reference`"


@pytest.mark.parametrize("page", [page for page in PAGES if b"<!-- end -->" in page.read_bytes()], ids=lambda p: p.name)
def test_quoted_figures_are_the_published_ones(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    assert refreshed(page) == text, "run `make reference`"
    (tmp_path / "blank.md").write_text(re.sub(r"(?s)(<!-- (?!end)\w+ -->\n).*?(?=<!-- end)", r"\1", text), "utf-8")
    assert (tmp_path / "blank.md").read_text("utf-8") != text == refreshed(tmp_path / "blank.md")


@pytest.mark.parametrize(
    ("file", "run"), [("config", "quick"), ("paper", "paper"), ("smoke", "smoke"), ("authors", "authors")]
)
def test_each_config_is_valid(file, run):
    assert parse_config(yaml.safe_load((ROOT / "config" / f"{file}.yaml").read_text())).run == run


def test_the_conda_environment_has_the_pins_of_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    dependencies = [
        *project["dependencies"],
        *(one for extra in ("embeddings", "wikipedia") for one in project["optional-dependencies"][extra]),
    ]
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "envs/requirements.txt").read_text(), re.MULTILINE))
    names = [re.match(r"[\w.-]+", dependency)[0] for dependency in dependencies]
    conda = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"][-1]["pip"]
    assert sorted(conda) == sorted(f"{name}=={pins[name]}" for name in names if name != "pip")


def test_every_public_name_exists_and_is_documented():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert all(callable(getattr(topicweft, name)) for name in topicweft.__all__)
    assert [name for name in topicweft.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8")


def test_the_rule_files_import_nothing_heavy():
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    modules = re.findall(r"^from (topicweft\S+) import", rules, re.MULTILINE)
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "topicweft.reproduce.config" in loaded
    assert {"numba", "numpy", "pandas", "sklearn"}.isdisjoint(loaded)


@pytest.mark.full
def test_a_type_checker_sees_the_real_classes(tmp_path):
    (tmp_path / "typo.py").write_text("from topicweft import StrTM\nStrTM(nonsense=3).fitt()\n")
    command = [sys.executable, "-m", "mypy", "src", tmp_path / "typo.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert 'keyword argument "nonsense"' in done.stdout and 'no attribute "fitt"' in done.stdout
