"""The offline page of the labelling study."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from topicweft.files import StrPath, write_text

_ASSETS = Path(__file__).with_name("labelling_assets")


def write_labelling_page(path: StrPath, study: dict[str, Any]) -> None:
    """One HTML file that needs no network. `study` comes from `evaluate.labelling.plan_study`."""
    template = Environment(loader=FileSystemLoader(_ASSETS), autoescape=True).get_template("page.html")
    write_text(path, template.render(study=study))
