"""Where collections and caches live."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """Return `$VARSTAR_HOME`, or the user's data directory. It need not exist yet."""
    chosen = os.environ.get("VARSTAR_HOME")
    path = Path(chosen).expanduser() if chosen else platformdirs.user_data_path("varstar-dash")
    return path.absolute()
