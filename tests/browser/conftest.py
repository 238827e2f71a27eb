import pytest

from tests.browser.driving import Visitor, chromium
from tests.serving.processes import serving


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server(home, demo):
    """The address of a real server on the shared collections."""
    with serving("--workers", 1) as served:
        yield served.url


@pytest.fixture
def visit(browser, request):
    """`visit(path)` opens a tab. Any console error or foreign request then fails the test."""
    visitors = []

    def open_tab(path="", *, url=None, **options):
        visitors.append(Visitor(browser, url or request.getfixturevalue("server"), **options))
        return visitors[-1].open(path)

    yield open_tab
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
