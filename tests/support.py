"""Helpers that tests and benchmarks share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("VARSTAR_TEST_DATA", ROOT.parent / "shared" / "data"))
COMMAND = [sys.executable, "-m", "varstar_dash"]


def unavailable(reason):
    """Skip on a developer's machine; in CI nothing may be skipped."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def run_command(*args, home, check=True):
    """Run `varstar-dash` in its own process on the collections under `home`."""
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        env={**os.environ, "VARSTAR_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 or not check, done.stderr
    return done
