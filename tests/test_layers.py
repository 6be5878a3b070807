import ast
from graphlib import CycleError, TopologicalSorter

import pytest

from topicweft.runtime.sources import PACKAGE

BASE = {"", "arrays", "corpus", "errors", "runtime", "settings"}
LAYERS = ["text", "io", "kernels", "phrases", "engine", "models", "analysis", "report", "reproduce", "cli", "__main__"]
RANK = dict.fromkeys(BASE, 0) | {name: rank for rank, name in enumerate(LAYERS, 1)}


def sources(package=PACKAGE):
    """Each module's syntax tree. A package goes by its own name, as it does in an import."""
    names = {path: ".".join(path.relative_to(package).with_suffix("").parts) for path in package.rglob("*.py")}
    return {name.removesuffix("__init__").rstrip("."): ast.parse(path.read_bytes()) for path, name in names.items()}


def imports(package=PACKAGE):
    """Each module of ours, with those of ours that it imports. The lazy exports of the top package do not count."""
    trees, graph = sources(package), {}
    for module, tree in trees.items():
        names = set()
        for node in ast.walk(tree) if module else ():
            if isinstance(node, ast.ImportFrom):
                members = {f"{node.module}.{alias.name}" for alias in node.names}
                names |= {name if name.removeprefix("topicweft.") in trees else node.module for name in members}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
        graph[module] = {name.removeprefix("topicweft.") for name in names if name.startswith("topicweft.")}
    return graph


def test_each_layer_imports_only_from_those_above_it():
    pairs = [(module, other) for module, others in imports().items() for other in others]
    assert len(pairs) > 100
    assert [(a, b) for a, b in pairs if RANK[a.split(".")[0]] < RANK[b.split(".")[0]]] == []


def test_imports_have_no_cycle():
    TopologicalSorter(imports()).prepare()


def test_a_cycle_through_a_package_would_be_seen(tmp_path):
    (tmp_path / "house").mkdir()
    (tmp_path / "house/__init__.py").write_text("from topicweft.house.room import door")
    (tmp_path / "house/room.py").write_text("from topicweft.house import roof")
    with pytest.raises(CycleError):
        TopologicalSorter(imports(tmp_path)).prepare()


def test_nothing_above_the_models_reaches_into_a_private_member():
    reached = [
        f"{module}: {ast.unparse(node)}"
        for module, tree in sources().items()
        if RANK[module.split(".")[0]] > RANK["models"]
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("__")
        and node.attr not in ("_replace", "_asdict", "_fields")  # a named tuple's are public
        and ast.unparse(node.value) not in ("self", "cls")
    ]
    assert reached == []
