import ast

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "varstar_dash"
LEVELS = {"science": 0, "formats": 1, "store": 1, "analysis": 2, "sources": 2, "web": 3, "cli": 4}


def imports(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} uses a relative import"
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", LEVELS)
def test_imports_point_one_way(layer):
    for path, name in imports(layer):
        top, second, *_ = [*name.split("."), ""]
        if top == "varstar_dash" and second in LEVELS:
            assert LEVELS[second] <= LEVELS[layer], f"{path} imports {name}"
        if top in {"dash", "flask", "plotly"}:
            assert layer == "web", f"{path} imports {name}"
        if top == "click":
            assert layer == "cli", f"{path} imports {name}"
