"""Fingerprints of our own source, for caches that cannot see an edit in an imported file."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^\s*from topicweft\.([\w.]+) import (?:\(([^)]*)\)|(.*))", re.MULTILINE)


def project_root() -> Path:
    """The folder with the Snakefile: the checkout if we run from one, else the copy in the wheel."""
    checkout = PACKAGE.parent.parent
    return checkout if PACKAGE.parent.name == "src" and (checkout / "Snakefile").is_file() else PACKAGE / "bundled"


def _module_file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _read(module: str) -> tuple[bytes, frozenset[str]]:
    """A module's bytes, with any data folder of its name, and the modules of ours that it imports."""
    path = _module_file(module)
    if path is None:
        raise ModuleNotFoundError(f"topicweft.{module}")
    source = path.read_bytes()
    imported = set()
    for parent, wrapped, inline in _IMPORT.findall(source.decode()):
        imported |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", wrapped or inline))}
    assets = sorted(path.with_name(f"{path.stem}_assets").glob("*.*"))
    return source + b"".join(asset.read_bytes() for asset in assets), frozenset(filter(_module_file, imported))


def source_hash(*modules: str) -> str:
    """Hash modules such as "models.structure.strtm" together with all of ours that they import."""
    seen: set[str] = set()
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        seen.add(module)
        waiting |= _read(module)[1] - seen
    return hashlib.sha256(b"".join(_read(module)[0] for module in sorted(seen))).hexdigest()[:16]
