"""Run the tutorial as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.invented import part_of, shop_table
from topicweft.runtime.sources import project_root


def fill_in(path):
    workbook = load_workbook(path)
    for *_, text, label in workbook.worksheets[0].iter_rows(min_row=2):
        label.value = part_of(text.value)
    workbook.save(path)


@pytest.mark.full
def test_every_block_of_the_tutorial_runs(tmp_path):
    shop_table().to_csv(tmp_path / "reviews.csv", index=False)
    page = (project_root() / "docs/tutorial.md").read_text(encoding="utf-8")
    environment = {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "yaml":
            (tmp_path / "shop.yaml").write_text(block)
            continue
        command = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
        done = subprocess.run(
            [*command, block], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        for name in re.findall(r"--to-label .* -o (\S+)", block):
            fill_in(tmp_path / name)
        if "evaluate" in block:
            assert "cross-validat" in done.stderr
            assert float(re.search(r"accuracy +(\S+)", done.stdout)[1]) > 0.9
    for output in re.findall(r"-o (\S+)", page):
        assert (tmp_path / output).stat().st_size > 0
    assert {path.name for path in tmp_path.glob("results/shop/analysis/reviews/*.html")} == {
        "structure.html",
        "phrases.html",
    }
    findings = {path.name for path in tmp_path.glob("results/shop/analysis/reviews/structure.findings/*")}
    assert findings >= {"effects.csv", "effects.pdf", "trend.pdf", "graph.pdf", "topics.pdf", "positions.pdf"}
    assert not (tmp_path / "downloads").exists()
