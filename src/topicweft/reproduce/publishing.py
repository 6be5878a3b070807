"""Copy a finished paper run to results/published/."""

import re
import shutil
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from PIL import Image

from topicweft.errors import TopicweftError
from topicweft.reproduce.claims.overview import overview
from topicweft.reproduce.config import RunSettings, changed_settings, departures_from_paper_run
from topicweft.reproduce.exhibits import in_reading_order
from topicweft.runtime.files import read_json, write_json, write_text
from topicweft.runtime.sources import project_root

# The other folders of a run quote its corpora, and the other forms would only repeat these.
_COPIED = ("tables/*.csv", "tables/*.md", "figures/*.png", "figures/*.graphml")
# All else in the target is left alone. The record comes last, since it is what says that a copy is there.
_ENTRIES = ("tables", "figures", "README.md", "run.json")
_PATH_PREFIX = re.compile(r"(?<![\w.:/])~?/(?:[^/\n]+/)+")


_LARGEST_PICTURE = 1_000_000  # bytes


def publish(finished: list[Path], settings: RunSettings, target: Path) -> None:
    """`finished` holds the run's report, which is the last thing that it writes."""
    if departures := departures_from_paper_run(settings):
        raise TopicweftError(
            f"only the run of config/paper.yaml can be published, and here {'; '.join(departures[:3])}. "
            "Use `topicweft reproduce paper -- publish`, with any change of settings made in that file"
        )
    run = finished[0].parent
    record = read_json(run / "run.json")
    if stale := changed_settings(settings.model_dump(), record["settings"]):
        raise TopicweftError(f"{run} was made with other settings: {stale[0]}")
    if missing := [result for result in record["results"] if not (run / result).is_file()]:
        raise TopicweftError(f"{run} is not complete: it lacks {missing[0]}")
    copied = [result for result in record["results"] if any(fnmatchcase(result, kind) for kind in _COPIED)]
    try:
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".publishing-", dir=target.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            for folder in (new / "tables", new / "figures", old):
                folder.mkdir(parents=True)
            for result in copied:
                shutil.copyfile(run / result, new / result)
            for picture in new.glob("figures/*.png"):
                shrink(picture)
            write_json(new / "run.json", _without_folders({**record, "results": copied}))
            write_text(new / "README.md", _index(new, {**record, "results": copied}))
            _refuse_local_paths(new)
            _swap(new, target, old)
    except OSError as error:
        raise TopicweftError(f"cannot write {target}: {error.strerror or error}") from error
    print(f"Published {len(copied)} files of tables and figures in {target}", file=sys.stderr)


def shrink(picture: Path) -> None:
    """Bring a PNG under the limit, first by a palette and only then by its size, which would blur its text."""
    with Image.open(picture) as opened:
        image, side = opened.convert("RGB"), 1.0
    while picture.stat().st_size > _LARGEST_PICTURE:
        scaled = image.resize((round(side * image.width), round(side * image.height)), Image.Resampling.LANCZOS)
        scaled.quantize(64, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(picture, optimize=True)
        side *= 0.85


def _without_folders(value: Any) -> Any:
    """Cut every absolute path down to its last name."""
    if isinstance(value, dict):
        return {_without_folders(key): _without_folders(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_folders, value))
    return _PATH_PREFIX.sub("", value) if isinstance(value, str) else value


def _refuse_local_paths(folder: Path) -> None:
    places = {f"{place}/" for place in (Path.cwd(), Path.home(), project_root(), Path(sys.prefix)) if place.name}
    for path in sorted(folder.rglob("*.*")):
        content = path.read_bytes()
        if found := [place for place in places if place.encode() in content]:
            raise TopicweftError(f"nothing was published, since {path.relative_to(folder)} holds the path {found[0]}")


def _swap(new: Path, target: Path, old: Path) -> None:
    """Replace the entries by renaming, and put everything back if that fails."""
    moves = [(target / name, old / name) for name in reversed(_ENTRIES) if (target / name).exists()]
    moves += [(new / name, target / name) for name in _ENTRIES]
    try:
        for source, destination in moves:
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if destination.exists() and not source.exists():
                destination.rename(source)
        raise


def _index(folder: Path, record: dict[str, Any]) -> str:
    lines = [
        "# The published run",
        "`topicweft reproduce paper -- publish` wrote this page, `tables/`, `figures/` and [run.json](run.json), which"
        " has the run's settings, versions and commit. The [tests](../../docs/claims.md) behind the verdicts are"
        " in the manual.",
    ]
    lines += [f"**{paper}.** {' '.join(sentences)}" for paper, sentences in overview(folder, record).items()]
    links: dict[str, list[str]] = {}
    for exhibit, paths in in_reading_order(record["results"]):
        if exhibit.caption in ("claims_summary", "planted_claims"):
            lines += [(folder / path).read_text(encoding="utf-8").strip() for path in paths if path.suffix == ".md"]
        listed = ", ".join(f"[{path.name}]({path})" for path in paths)
        links.setdefault(exhibit.part, []).append(f"- {exhibit.heading}: {listed}")
    lines += [f"## {part}\n\n" + "\n".join(items) for part, items in links.items()]
    return "\n\n".join(lines) + "\n"
