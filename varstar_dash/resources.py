"""The files that ship with the package. Each table is read once, so never change one."""

import csv
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas as pd


def bundled(folder: Literal["assets", "data"]) -> Path:
    """Return `assets/` or `data/`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    packed = package / "_bundled" / folder
    return packed if packed.is_dir() else package.parent / folder


@cache
def data_table(name: str) -> "pd.DataFrame":
    """Return a CSV file in `data/`."""
    import pandas as pd  # slow to import

    return pd.read_csv(bundled("data") / name)


@cache
def data_rows(name: str) -> tuple[dict[str, str], ...]:
    """Return the rows of a CSV file in `data/`, as text."""
    with (bundled("data") / name).open(encoding="utf-8") as file:
        return tuple(csv.DictReader(file))


@cache
def data_toml(name: str) -> dict[str, Any]:
    """Return a TOML file in `data/`."""
    return tomllib.loads((bundled("data") / name).read_text("utf-8"))
