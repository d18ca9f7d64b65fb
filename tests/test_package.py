import ast
import os
import re
from collections import defaultdict
from pathlib import Path

import networkx as nx
import pytest

import keeptrack as kt

PACKAGE = Path(kt.__file__).parent
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text())
    for path in PACKAGE.rglob("*.py")
}
LAYERS = {
    (): ["_util", "holes sweep", "report", "cli", "__init__ __main__"],
    ("holes",): [
        *("sphere records", "regions", "detection", "readers", "methods", "settings", "catalogue", "run"),
        "simulate score __init__",
    ],
}
"""Within a folder, each line imports only from the lines before it."""


def imports_of(tree):
    """All of them, those within functions and for type checking too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for top, *parts in (name.split(".") for name in names):
            choices = [parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"]]
            if top == "keeptrack":
                yield next(module for module in map(tuple, choices) if module in MODULES)


def graphs_by_folder():
    """For each folder: which of its modules and subfolders import which."""
    graphs = defaultdict(nx.DiGraph)
    for module, tree in MODULES.items():
        for imported in set(imports_of(tree)) - {module}:
            depth = next(place for place, name in enumerate(module) if name != imported[place])
            graphs[module[:depth]].add_edge(module[depth], imported[depth])
    return graphs


def test_there_is_no_import_cycle_at_any_level():
    graphs = graphs_by_folder()
    assert ("holes", "catalogue", "store") in graphs
    cycles = {folder: list(nx.simple_cycles(graph, 6)) for folder, graph in graphs.items()}
    assert all(map(nx.is_directed_acyclic_graph, graphs.values())), {k: v for k, v in cycles.items() if v}


@pytest.mark.parametrize("folder", LAYERS)
def test_imports_follow_the_layers(folder):
    level = {name: place for place, line in enumerate(LAYERS[folder]) for name in line.split()}
    edges = graphs_by_folder()[folder].edges
    assert [(module, imported) for module, imported in edges if level[imported] >= level[module]] == []


def test_all_sql_is_in_the_store():
    sql = re.compile(
        r"\b(SELECT\s.*\sFROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA|import sqlite3)\b", re.S
    )
    folders = {path.parent for path in PACKAGE.rglob("*.py") if sql.search(path.read_text())}
    assert folders == {PACKAGE / "holes" / "catalogue" / "store"}


def test_every_public_name_is_there():
    assert all(getattr(kt, name).__doc__ for name in kt.__all__)
    with pytest.raises(AttributeError):
        _ = kt.track


def test_the_shell_completes_commands(command):
    asking = {"_KEEPTRACK_COMPLETE": "complete_bash", "COMP_WORDS": "keeptrack holes ex", "COMP_CWORD": "2"}
    assert sorted(command(env=os.environ | asking).stdout.split()) == ["explain", "export"]
