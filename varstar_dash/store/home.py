"""Where collections and caches live."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """Return `$VARSTAR_HOME`, or the user's data directory. It need not exist yet."""
    chosen = os.environ.get("VARSTAR_HOME")
    path = Path(chosen).expanduser() if chosen else platformdirs.user_data_path("varstar-dash")
    return path.absolute()


def make_home() -> Path:
    """Return the home folder, made private if it is new. One that exists may be a group's."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home()


def workspace_folder(home: Path, collection: str) -> Path:
    """Return where what people add to a collection is kept."""
    return home / "workspace" / collection.casefold()
