# The checked config, and what every rule file uses.

import os
import sys
from pathlib import Path


def put_first(variable, folder):
    os.environ.update({variable: os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))})


# Jobs run on the Python that runs Snakemake, and a checkout's source wins over any installed copy.
ROOT = Path(workflow.basedir)
put_first("PATH", Path(sys.executable).parent)
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    put_first("PYTHONPATH", ROOT / "src")

from topicweft.errors import TopicweftError
from topicweft.reproduce.steps import RUN_STEP, check_model, named_files, step, wildcard
from topicweft.reproduce.exhibits import EXHIBITS, exhibit_of
from topicweft.reproduce.config.paper import is_paper_run
from topicweft.reproduce.config.run import parse_config

try:
    SETTINGS = parse_config(config)
    for chosen in SETTINGS.analysis.chosen().values():
        check_model(*chosen)
except TopicweftError as error:
    sys.exit(f"error: {error}")

OUT = f"results/{SETTINGS.run}"
ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")


wildcard_constraints:
    corpus=r"[A-Za-z0-9][A-Za-z0-9_-]*",
    model=r"[A-Za-z0-9][A-Za-z0-9_.-]*",
    seed=r"\d+",


def caption_file(exhibit):
    return str(ROOT / "workflow" / "report" / f"{exhibit.caption}.rst")


def reported(path):
    """Mark a table or a figure for `snakemake --report`."""
    exhibit = exhibit_of(Path(path).stem)
    labels = {"order": f"{EXHIBITS.index(exhibit) + 1:02}", "shows": exhibit.heading, "file": Path(path).name}
    return report(path, caption=caption_file(exhibit), category=exhibit.part, labels=labels)


def table_files(name):
    return [reported(f"{OUT}/tables/{name}.csv"), f"{OUT}/tables/{name}.md", f"{OUT}/tables/{name}.tex"]


def figure_files(name):
    return [f"{OUT}/figures/{name}.pdf", reported(f"{OUT}/figures/{name}.png")]


def log_file(name):
    return f"{OUT}/logs/{name}.log"
