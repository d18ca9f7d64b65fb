import ast
import os
from pathlib import Path

import pytest

import keeptrack as kt

PACKAGE = Path(kt.__file__).parent
MAY_IMPORT = {
    "cli": {"report", "holes", "sweep", "_util"},
    "report": {"holes", "sweep", "_util"},
    "holes": {"_util"},
    "sweep": {"_util"},
    "_util": set(),
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    imported = set()
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [f"{getattr(node, 'module', '')}.{alias.name}".strip(".") for alias in node.names]
                imported |= {name.split(".")[1] for name in names if name.startswith("keeptrack.")}
    assert imported & set(MAY_IMPORT) <= MAY_IMPORT[layer] | {layer}


def test_every_public_name_is_there():
    assert all(getattr(kt, name).__doc__ for name in kt.__all__)
    with pytest.raises(AttributeError):
        _ = kt.track


def test_the_shell_completes_commands(command):
    asking = {"_KEEPTRACK_COMPLETE": "complete_bash", "COMP_WORDS": "keeptrack holes ex", "COMP_CWORD": "2"}
    assert sorted(command(env=os.environ | asking).stdout.split()) == ["explain", "export"]
