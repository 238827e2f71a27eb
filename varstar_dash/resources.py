"""Where the files that ship with the package are."""

from pathlib import Path
from typing import Literal


def bundled(folder: Literal["assets", "data"]) -> Path:
    """Return `assets/` or `data/`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    packed = package / "_bundled" / folder
    return packed if packed.is_dir() else package.parent / folder
