"""The page that shows a whole run."""

from pathlib import Path

from topicweft.files import read_json
from topicweft.reproduce.run_page import write_run_page


def write_run_report(record: Path, captions: list[Path], page: Path) -> None:
    texts = {path.stem: path.read_text(encoding="utf-8").strip() for path in captions}
    write_run_page(page, record.parent, read_json(record), texts)
