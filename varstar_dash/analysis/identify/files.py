"""`identify`: the pipeline run on paths and DataFrames, and the table of its results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Protocol, TypeAlias, TypedDict, Unpack, overload, runtime_checkable

import pandas as pd

from varstar_dash.analysis.identify.identification import Identification
from varstar_dash.analysis.identify.pipeline import Absent, Ephemeris, Failure, Pipeline, Result
from varstar_dash.analysis.identify.reading import Reading
from varstar_dash.analysis.identify.reference import Reference
from varstar_dash.analysis.identify.spectrum import SpectrumIdentification
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import Source
from varstar_dash.progress import Progress, silent
from varstar_dash.science.periods.search import LONGEST, SHORTEST
from varstar_dash.store.collection import Collection
from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import SpectraCollection


@runtime_checkable
class DataFrameLike(Protocol):
    """A DataFrame. Without pandas' stubs its own class is `Any`, which a list would match too."""

    def to_csv(self, *, index: bool) -> str: ...


Given: TypeAlias = str | PathLike[str] | DataFrameLike
Known: TypeAlias = str | Collection | SpectraCollection | Reference

_NO_SPECTRA = Absent(
    "Give a collection of spectra as the reference or, if it is a light curve, name its time "
    "column, as in --time 1."
)


class IdentifyOptions(TypedDict, total=False):
    period: float | None
    epoch: float | None
    shortest: float
    longest: float
    time: str | None
    mag: str | None
    err: str | None
    band: str | None
    star: str | None
    progress: Progress


@dataclass(frozen=True)
class _GivenFile:
    given: Given

    @property
    def name(self) -> str:
        return str(self.given) if isinstance(self.given, str | PathLike) else "DataFrame"

    def source(self) -> Source:
        if isinstance(self.given, str | PathLike):
            return self.given
        return self.name, self.given.to_csv(index=False).encode()


# A str is a path here, although it could pass for a list of its letters.
@overload
def identify(  # type: ignore[overload-overlap]
    files: Given, reference: Collection | Reference, **options: Unpack[IdentifyOptions]
) -> Identification: ...
@overload
def identify(  # type: ignore[overload-overlap]
    files: Given, reference: SpectraCollection, **options: Unpack[IdentifyOptions]
) -> SpectrumIdentification: ...
@overload
def identify(files: Given, reference: str, **options: Unpack[IdentifyOptions]) -> Result: ...  # type: ignore[overload-overlap]
@overload
def identify(
    files: Iterable[Given], reference: Collection | Reference, **options: Unpack[IdentifyOptions]
) -> list[Identification | Failure]: ...
@overload
def identify(
    files: Iterable[Given], reference: SpectraCollection, **options: Unpack[IdentifyOptions]
) -> list[SpectrumIdentification | Failure]: ...
@overload
def identify(
    files: Iterable[Given], reference: str, **options: Unpack[IdentifyOptions]
) -> list[Result | Failure]: ...
def identify(
    files: Given | Iterable[Given],
    reference: Known,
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
) -> Result | Sequence[Result | Failure]:
    """Return the `Identification` of a light-curve file or DataFrame, or a list for a list.

    A single bad file raises; in a list it becomes a `Failure` and the rest go on. Without a
    `period`, those from `shortest` to `longest` days are searched. `time` to `star` are as in
    `read_light_curve`. To train once for many calls, pass what `train_reference` returns.
    Against a collection of spectra, the files are spectra and get a CV score.
    """
    ephemeris, reading = Ephemeris(period, epoch), Reading(time, mag, err, band, star)
    known = open_collection(reference) if isinstance(reference, str) else reference
    if isinstance(known, SpectraCollection):
        pipeline = Pipeline(None, known, shortest, longest)
    else:
        pipeline = Pipeline(known, _NO_SPECTRA, shortest, longest)

    def one(file: Given) -> Result:
        return pipeline.identify(pipeline.read(_GivenFile(file), reading), ephemeris)

    if isinstance(files, str | PathLike | DataFrameLike):
        return one(files)
    batch = list(files)
    results: list[Result | Failure] = []
    for file in batch:
        try:
            results.append(one(file))
        except VarstarError as error:
            results.append(Failure(_GivenFile(file).name, str(error)))
        progress("Identifying", len(results), len(batch))
    return results


def results_table(results: Iterable[Result | Failure]) -> pd.DataFrame:
    """Return a row for each result. A failure has only its `file` and `error`."""
    return table_of_rows([result.as_row() for result in results])


def table_of_rows(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """Join what `as_row` gave, with the columns in the order of the fullest row."""
    columns = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    table = pd.DataFrame(rows, columns=list(columns))
    if "simulated" in table:
        table["simulated"] = table["simulated"].notna()
    # Gaps would make these columns of objects, which FITS would then hold as text.
    numbers = table.columns.intersection(["period", "period_error", "epoch", "amplitude"])
    return table.astype(dict.fromkeys(numbers, float))
