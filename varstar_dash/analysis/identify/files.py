"""Identify new stars: read each file, find its period, and judge it against a reference."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from varstar_dash.analysis.identify.identification import Identification, judge, search_period
from varstar_dash.analysis.identify.reference import Reference, train_reference
from varstar_dash.analysis.identify.spectrum import (
    SpectrumIdentification,
    judge_spectrum,
    read_unless_spectrum,
)
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.science.periods.search import LONGEST, SHORTEST, check_range
from varstar_dash.store.collection import Collection
from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import SpectraCollection

File: TypeAlias = str | PathLike[str] | pd.DataFrame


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
    reference: str | Collection | SpectraCollection | Reference,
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
    Against a collection of spectra, the files are spectra and get a CV score.
    """
    check_range(shortest, longest)
    if period is not None and not 0 < period < math.inf:
        raise VarstarError(f"The period must be a positive number of days, not {period}.")
    if epoch is not None and not math.isfinite(epoch):
        raise VarstarError(f"The epoch must be a time on the file's own scale, not {epoch}.")
    known = open_collection(reference) if isinstance(reference, str) else reference
    # Trained on first need, so that a bad file is refused at once.
    trained = cache(lambda: _trained(known))

    def one(file: File) -> Identification | SpectrumIdentification:
        name = _name(file)
        source = (
            (name, file.to_csv(index=False).encode()) if isinstance(file, pd.DataFrame) else file
        )
        if isinstance(known, SpectraCollection):
            return judge_spectrum(name, source, trained())
        curve = read_unless_spectrum(source, time=time, mag=mag, err=err, band=band, star=star)
        if curve is None:
            raise VarstarError(
                f"{name} looks like a spectrum. Give a collection of spectra as the reference or, "
                "if it is a light curve, name its time column, as in --time 1."
            )
        found = search_period(curve, shortest, longest) if period is None else period
        return judge(name, curve, trained(), found, epoch)

    if isinstance(files, str | PathLike | pd.DataFrame):
        return one(files)
    batch = list(files)
    results: list[Identification | SpectrumIdentification | Failure] = []
    for file in batch:
        try:
            results.append(one(file))
        except VarstarError as error:
            results.append(Failure(_name(file), str(error)))
        progress("Identifying", len(results), len(batch))
    return results


def results_table(
    results: Iterable[Identification | SpectrumIdentification | Failure],
) -> pd.DataFrame:
    """Return a row for each result. A failure has only its `file` and `error`."""
    return table_of_rows([result.as_row() for result in results])


def table_of_rows(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Join what `as_row` gave, with the columns in the order of the fullest row."""
    columns = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    table = pd.DataFrame(rows, columns=list(columns))
    if "simulated" in table:
        table["simulated"] = table["simulated"].notna()
    # Gaps would make these columns of objects, which FITS would then hold as text.
    numbers = table.columns.intersection(["period", "period_error", "epoch", "amplitude"])
    return table.astype(dict.fromkeys(numbers, float))


def _name(file: File) -> str:
    return "DataFrame" if isinstance(file, pd.DataFrame) else str(file)


def _trained(known: Collection | SpectraCollection | Reference) -> Any:
    if isinstance(known, SpectraCollection):
        from varstar_dash.analysis.identify.cv_score import (
            cv_model,  # scikit-learn is slow to import
        )

        return cv_model(known)
    return known if isinstance(known, Reference) else train_reference(known)
