"""Fingerprints of our own source, for caches that cannot see an edit in an imported file."""

import ast
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^\s*from topicweft\.([\w.]+) import (?:\(([^)]*)\)|(.*))", re.MULTILINE)
_DATA = re.compile(r'Path\(__file__\)\.with_name\("([\w.]+)"\)')


def project_root() -> Path:
    """The folder with workflow/ and config/: the checkout if we run from one, else the copy in the wheel."""
    checkout = PACKAGE.parent.parent
    return checkout if PACKAGE.parent.name == "src" and (checkout / "workflow").is_dir() else PACKAGE / "bundled"


def _module_file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


class _Module(NamedTuple):
    source: bytes
    data: bytes  # of the files and folders beside it that it reads
    imported: frozenset[str]  # modules of ours


@cache
def _read(module: str) -> _Module:
    path = _module_file(module)
    if path is None:
        raise ModuleNotFoundError(f"topicweft.{module}")
    source = path.read_bytes()
    imported = set()
    for parent, wrapped, inline in _IMPORT.findall(source.decode()):
        imported |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", wrapped or inline))}
    named = map(path.with_name, _DATA.findall(source.decode()))
    files = [file for one in named for file in (sorted(one.glob("*.*")) if one.is_dir() else [one])]
    return _Module(source, b"".join(map(Path.read_bytes, files)), frozenset(filter(_module_file, imported)))


def _with_imports(modules: tuple[str, ...]) -> list[str]:
    seen: set[str] = set()
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        seen.add(module)
        waiting |= _read(module).imported - seen
    return sorted(seen)


def source_hash(*modules: str) -> str:
    """Hash modules such as "models.structure.strtm" together with all of ours that they import."""
    return hashlib.sha256(b"".join(one.source + one.data for one in map(_read, _with_imports(modules)))).hexdigest()[
        :16
    ]


@cache
def code_hash(*modules: str) -> str:
    """The same, but blind to comments, docstrings and layout. It is too slow for the start of a command."""
    return hashlib.sha256(b"".join(map(_code_digest, _with_imports(modules)))).hexdigest()[:16]


@cache
def _code_digest(module: str) -> bytes:
    tree = ast.parse(_read(module).source)
    _drop_docstrings(tree)
    return hashlib.sha256(ast.dump(tree, annotate_fields=False).encode() + _read(module).data).digest()


def _drop_docstrings(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
        node.body = [
            one for one in node.body if not (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))
        ]
        for one in node.body:
            _drop_docstrings(one)
