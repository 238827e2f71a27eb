"""Collections that are built once per run. Tests that write use `empty_home`."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock

import varstar_dash as vd
from tests.support import REAL_DATA, run_command, unavailable
from varstar_dash.cli.main import main


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """The shared, read-only `$VARSTAR_HOME`. Set `VARSTAR_TEST_HOME` to keep it between runs."""
    base = tmp_path_factory.getbasetemp()
    run = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    path = Path(os.environ.get("VARSTAR_TEST_HOME", run / "home"))
    path.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VARSTAR_HOME", str(path))
        patch.setenv("VARSTAR_CACHE_DIR", str(base / "cache"))
        yield path


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    path = tmp_path / "home"
    monkeypatch.setenv("VARSTAR_HOME", str(path))
    return path


@pytest.fixture
def cli():
    """Run a command in this process and return click's result."""
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        unavailable(f"the real data are not at {REAL_DATA}")
    return REAL_DATA


def _built(home, name, *command):
    with FileLock(home / f"{name}.test-lock"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("VARSTAR_HOME", str(home))
        try:
            return vd.open_collection(name)
        except vd.VarstarError:
            run_command(*command, home=home)
            return vd.open_collection(name)


@pytest.fixture(scope="session")
def demo(home):
    return _built(home, "demo", "demo")


@pytest.fixture
def own_demo(demo, empty_home):
    """The demo in a home of its own, to add columns to or to replace."""
    shutil.copytree(demo.folder.parent, empty_home / "collections" / "demo", copy_function=os.link)
    return vd.open_collection("demo")


@pytest.fixture(scope="session")
def demo_spectra(home, demo):
    return _built(home, "demo-spectra", "demo", "--replace")


@pytest.fixture(scope="session")
def ogle(home, real_data):
    return _built(home, "ogle", "import", "ogle", real_data / "ogle", "--name", "ogle")


@pytest.fixture(scope="session")
def sdss(home, real_data):
    archive = real_data / "sdss" / "spectra.tar.gz"
    return _built(home, "sdss", "import", "spectra", archive, "--name", "sdss")
