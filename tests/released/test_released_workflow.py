import re
import subprocess
import sys
from pathlib import Path

TARGETS = ["strtm_table3", "strtm", "phrasectm", "claims", "planted_claims", "effects"]


def test_a_config_with_every_key_plans_every_target():
    for name in "baseline/1.xml.gz", "enwiki-latest-pages-articles.xml.bz2":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    config = Path(__file__).with_name("every_key.yaml")
    arguments = [
        "all",
        *TARGETS,
        "-R",
        "link_phrases",
        "--config",
        "phrasectm={kappa: 3}",
        "--configfile",
        config,
        "-n",
    ]
    command = [sys.executable, "-m", "topicweft", "reproduce", "--cores", "1", "--mirror", ".", "--", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"^(?:local)?rule (\w+):", done.stdout, re.MULTILINE)) >= {*TARGETS, "link_phrases"}
    for output in "report.html", "run.json", "analysis/reviews/structure.html", "phrases/pubmed.links.csv":
        assert f"results/mine/{output}" in done.stdout
