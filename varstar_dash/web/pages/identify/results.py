"""From an upload and the user's edits to a result, through the cache."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any, TypeVar

from varstar_dash.analysis.identify.cv_score import CvModel, cv_model
from varstar_dash.analysis.identify.files import Failure
from varstar_dash.analysis.identify.identification import Identification, judge, search_period
from varstar_dash.analysis.identify.reference import Reference, train_reference
from varstar_dash.analysis.identify.spectrum import (
    SpectrumIdentification,
    judge_spectrum,
    read_unless_spectrum,
)
from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import LightCurve
from varstar_dash.progress import Progress, silent
from varstar_dash.science.periods.search import PeriodSearch
from varstar_dash.store.opening import open_curves, open_spectra
from varstar_dash.store.registry import listing
from varstar_dash.store.spectra import SpectraCollection
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.pages.identify.uploads import Upload
from varstar_dash.web.pages.identify.view import Edits, Reading, Setup
from varstar_dash.web.parts.collection import collections_of

T = TypeVar("T")


def part(kind: type[T], whole: Any) -> T:
    """Return the fields of `whole` that `kind` has, so that no other enters a cache key."""
    return kind(**{field.name: getattr(whole, field.name) for field in fields(kind)})  # type: ignore[arg-type]


def light_curve(upload: Upload, reading: Reading) -> LightCurve | None:
    """Return what was read, or None for a spectrum."""
    upload.source()  # what was computed from an upload must not outlive it on the page
    return cached(_read, upload, part(Reading, reading))


def search(upload: Upload, reading: Reading, setup: Setup) -> PeriodSearch:
    return cached(_search, upload, part(Reading, reading), setup.shortest, setup.longest)


def search_if_any(upload: Upload, reading: Reading, setup: Setup) -> PeriodSearch | None:
    """A typed period may fold a light curve that cannot be searched."""
    try:
        return search(upload, reading, setup)
    except VarstarError:
        return None


def reference(setup: Setup) -> Reference:
    return cached(train_reference, open_curves(setup.collection))


def spectra(setup: Setup) -> SpectraCollection:
    """Return the chosen collection of spectra: by default the first, real before simulated."""
    name = setup.spectra or next(iter(collections_of(["spectra"])), None)
    if name is None:
        raise VarstarError(
            "This is a spectrum, and there is no collection of spectra to compare it with. Run "
            "“varstar-dash fetch sdss”, then reload."
        )
    return open_spectra(name)


def rounded(period: float) -> float:
    """Keep the digits of a period that any light curve could tell apart."""
    return float(f"{period:.10g}")


def identified(upload: Upload, edits: Edits, setup: Setup) -> Identification | None:
    """Return a light curve's result, or None for a spectrum."""
    curve = light_curve(upload, edits)
    if curve is None:
        return None
    period = edits.period or search(upload, edits, setup)
    if edits.period and (found := search_if_any(upload, edits, setup)):
        # A click in the period box fills it with the period found, which changes nothing.
        period = found if found.significant and period == rounded(found.period) else period
    return judge(upload.name, curve, reference(setup), period, edits.epoch)


def scored(upload: Upload, model: CvModel) -> SpectrumIdentification:
    return judge_spectrum(upload.name, upload.source(), model)


def versions() -> tuple[str, ...]:
    """Return the collections' content ids, so that a replaced one is never answered from cache."""
    return tuple(f"{name}/{manifest.content_id}" for name, manifest in listing().items())


def rows(
    batch: Sequence[tuple[Upload, Edits]],
    setup: Setup,
    held: tuple[str, ...],
    *,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """Return each file's row of the results. `held` is `versions()`."""
    found = []
    for done, (upload, edits) in enumerate(batch):
        progress(f"Identifying file {done + 1} of {len(batch)}", done, len(batch))
        found.append(cached(_row, upload, edits, setup, held))
    return found


def _read(upload: Upload, reading: Reading) -> LightCurve | None:
    options = {name: value or None for name, value in asdict(reading).items()}
    return read_unless_spectrum(upload.source(), **options)


def _search(upload: Upload, reading: Reading, shortest: float, longest: float) -> PeriodSearch:
    curve = light_curve(upload, reading)
    if curve is None:
        raise VarstarError("A spectrum has no period.")
    return search_period(curve, shortest, longest)


def _row(upload: Upload, edits: Edits, setup: Setup, held: tuple[str, ...]) -> dict[str, Any]:
    """`held` serves only as a part of the cache key."""
    try:
        result = identified(upload, edits, setup)
        return (result or scored(upload, cached(cv_model, spectra(setup)))).as_row()
    except VarstarError as error:
        return Failure(upload.name, str(error)).as_row()
