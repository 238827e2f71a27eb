"""Identify new stars: read each file, find its period, and judge it against a reference."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from typing import Any, Protocol

import pandas as pd

from varstar_dash.analysis.identification import Identification, judge, search_period
from varstar_dash.analysis.reference import Reference, train_reference
from varstar_dash.errors import VarstarError
from varstar_dash.formats.light_curve import read_light_curve
from varstar_dash.progress import Progress, silent
from varstar_dash.science.period_search import LONGEST, SHORTEST, check_range
from varstar_dash.store.collection import Collection
from varstar_dash.store.opening import open_curves

File = str | PathLike[str] | pd.DataFrame


class Result(Protocol):
    def as_row(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Failure:
    """A file of a batch that could not be identified, and why."""

    file: str
    error: str

    def as_dict(self) -> dict[str, Any]:
        return {"file": self.file, "error": self.error}

    as_row = as_dict


def identify(
    files: File | Iterable[File],
    reference: str | Collection | Reference,
    *,
    period: float | None = None,
    epoch: float | None = None,
    shortest: float = SHORTEST,
    longest: float = LONGEST,
    time: str | None = None,
    mag: str | None = None,
    err: str | None = None,
    band: str | None = None,
    star: str | None = None,
    progress: Progress = silent,
) -> Any:
    """Return the `Identification` of a light-curve file or DataFrame, or a list for a list.

    A single bad file raises; in a list it becomes a `Failure` and the rest go on. Without a
    `period`, those from `shortest` to `longest` days are searched. `time` to `star` are as in
    `read_light_curve`. To train once for many calls, pass what `train_reference` returns.
    """
    check_range(shortest, longest)
    if period is not None and not 0 < period < math.inf:
        raise VarstarError(f"The period must be a positive number of days, not {period}.")
    if epoch is not None and not math.isfinite(epoch):
        raise VarstarError(f"The epoch must be a time on the file's own scale, not {epoch}.")
    stars = open_curves(reference) if isinstance(reference, str) else reference
    # Trained on first need, so that a bad file is refused at once.
    trained = cache(lambda: stars if isinstance(stars, Reference) else train_reference(stars))

    def one(file: File) -> Identification:
        name = _name(file)
        source = (
            (name, file.to_csv(index=False).encode()) if isinstance(file, pd.DataFrame) else file
        )
        curve = read_light_curve(source, time=time, mag=mag, err=err, band=band, star=star)
        found = search_period(curve, shortest, longest) if period is None else period
        return judge(name, curve, trained(), found, epoch)

    if isinstance(files, str | PathLike | pd.DataFrame):
        return one(files)
    batch = list(files)
    results: list[Identification | Failure] = []
    for file in batch:
        try:
            results.append(one(file))
        except VarstarError as error:
            results.append(Failure(_name(file), str(error)))
        progress("Identifying", len(results), len(batch))
    return results


def results_table(results: Sequence[Result]) -> pd.DataFrame:
    """Return a row for each result. A failure has only its `file` and `error`."""
    rows = [result.as_row() for result in results]
    columns = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return pd.DataFrame(rows, columns=list(columns))


def _name(file: File) -> str:
    return "DataFrame" if isinstance(file, pd.DataFrame) else str(file)
