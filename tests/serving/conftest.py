import pytest

from tests.serving.processes import redis_server
from tests.serving.work import small_page
from varstar_dash.web.app.server import create_server
from varstar_dash.web.settings import Settings


@pytest.fixture
def make_server(tmp_path):
    """Each call gives another worker of one server: they share nothing but the cache."""
    servers = []

    def make(**settings):
        settings = Settings(**{"cache_dir": tmp_path / "cache", **settings})
        servers.append(create_server(settings, mount=small_page))
        return servers[-1]

    yield make
    for server in servers:
        server.extensions["varstar.jobs"].close()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def redis_url(tmp_path):
    with redis_server(tmp_path) as url:
        yield url


@pytest.fixture(params=["disk", "redis"])
def backend(request):
    return {"redis_url": request.getfixturevalue("redis_url")} if request.param == "redis" else {}
