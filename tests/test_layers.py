"""Imports point one way. One inside a function counts; one for type checking closes no circle."""

import ast
from functools import cache
from graphlib import CycleError, TopologicalSorter

import pytest

from tests.support import ROOT

PACKAGE = "varstar_dash"
PAGES = f"{PACKAGE}.web.pages."
LEVELS = {"science": 0, "formats": 1, "store": 1, "analysis": 2, "sources": 2, "web": 3, "cli": 4}
FILE_MODULES = {"pathlib", "os.path", "io", "shutil", "tempfile", "glob", "importlib.resources"}
FILE_MODULES |= {"astropy.io", "scipy.io", "pyarrow", f"{PACKAGE}.resources"}
FILE_CALLS = {"open", "load", "loadtxt", "genfromtxt", "fromfile", "memmap"}


@cache
def modules():
    paths = sorted((ROOT / PACKAGE).rglob("*.py"))
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths)
    return {
        name.removesuffix(".__init__"): ast.parse(path.read_text())
        for name, path in zip(names, paths, strict=True)
    }


def imported(node, *, for_types=False):
    """Yield the full name of everything that is imported under `node`."""
    children = ast.iter_child_nodes(node)
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, f"{ast.unparse(node)} is a relative import"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING" and not for_types:
        children = node.orelse
    for child in children:
        yield from imported(child, for_types=for_types)


def imports(under):
    """Yield each module in or under the package `under`, with each name that it imports."""
    for module, tree in modules().items():
        if is_within(module, under):
            yield from ((module, name) for name in imported(tree, for_types=True))


def is_within(name, package):
    return f"{name}.".startswith(f"{package}.")


def circle(trees):
    """Return some modules that import each other in a circle, or None."""
    graph = {
        module: {name if name in trees else name.rpartition(".")[0] for name in imported(tree)}
        for module, tree in trees.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


@pytest.mark.parametrize("layer", LEVELS)
def test_imports_point_one_way(layer):
    for module, name in imports(f"{PACKAGE}.{layer}"):
        top, second, *_ = [*name.split("."), ""]
        if top == PACKAGE and second in LEVELS:
            assert LEVELS[second] <= LEVELS[layer], f"{module} imports {name}"
        if top in {"dash", "flask", "plotly"}:
            assert layer == "web", f"{module} imports {name}"
        if top == "click":
            assert layer == "cli", f"{module} imports {name}"


def test_no_modules_import_each_other_in_a_circle():
    assert not (found := circle(modules())), " imports ".join(found)


@pytest.mark.parametrize(("block", "counts"), [("def f()", True), ("if TYPE_CHECKING", False)])
def test_a_circle_through_a_function_is_seen(block, counts):
    sources = {"p.a": "from p import b", "p.b": f"{block}:\n    from p.a import thing"}
    assert bool(circle({name: ast.parse(text) for name, text in sources.items()})) == counts


def test_a_page_is_imported_only_by_itself_and_the_app():
    strays = [
        f"{module} imports {name}"
        for module, name in imports(PACKAGE)
        if name.startswith(PAGES)
        and not is_within(module, PAGES + name.removeprefix(PAGES).split(".")[0])
        and not is_within(module, f"{PACKAGE}.web.app")
    ]
    assert strays == []


def test_science_reads_no_files():
    science = f"{PACKAGE}.science"
    for module, name in imports(science):
        assert not any(is_within(name, one) for one in FILE_MODULES), f"{module} imports {name}"
    for module in (name for name in modules() if is_within(name, science)):
        for node in ast.walk(modules()[module]):
            if isinstance(node, ast.Call):
                called = ast.unparse(node.func).rpartition(".")[2]
                assert called not in FILE_CALLS, f"{module} calls {called}"
                assert not called.startswith("read_"), f"{module} calls {called}"
