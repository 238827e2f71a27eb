"""Walking a tree of folders that may hold links."""

import os
from collections.abc import Iterator
from pathlib import Path


def walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Do `os.walk` in the order of the names, through links, visiting each folder once."""
    seen = set()
    for top, below, names in os.walk(root, followlinks=True):
        if (real := Path(top).resolve()) in seen:  # a link that leads back up
            below.clear()
            continue
        seen.add(real)
        below.sort()
        yield Path(top), below, sorted(names)


def is_hidden(name: str) -> bool:
    """Tell whether a file or folder is the system's own, and not one that the user put there."""
    return name.startswith((".", "__MACOSX")) and name != ".."
