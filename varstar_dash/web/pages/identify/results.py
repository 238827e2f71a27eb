"""The pipeline as the page runs it: on uploads, with the references in view, through the cache."""

from collections.abc import Callable
from typing import TypeVar

from varstar_dash.analysis.identify.pipeline import Absent, Ephemeris, Pipeline, Result, Subject
from varstar_dash.analysis.identify.reading import Reading
from varstar_dash.errors import VarstarError
from varstar_dash.store.opening import open_curves, open_spectra
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.pages.identify.uploads import EditedFile
from varstar_dash.web.pages.identify.view import View

T = TypeVar("T")

_NO_SPECTRA = Absent(
    "Choose a reference for spectra. If there is none, run “varstar-dash fetch sdss”, then reload."
)


def pipeline_of(view: View) -> Pipeline:
    """It holds both collections, so as part of a cache key it stands for their content ids."""
    spectra = _opened(open_spectra, view.spectra) if view.spectra else _NO_SPECTRA
    curves = _opened(open_curves, view.collection)
    return Pipeline(curves, spectra, view.shortest, view.longest, cached)


def _opened(opener: Callable[[str], T], name: str) -> T | Absent:
    try:
        return opener(name)
    except VarstarError as error:
        return Absent(str(error))


def subject_of(pipeline: Pipeline, file: EditedFile) -> Subject:
    file.upload.check()
    return pipeline.read(file.upload, file.edited(Reading))


def identified(pipeline: Pipeline, file: EditedFile) -> Result:
    return pipeline.identify(subject_of(pipeline, file), file.edited(Ephemeris))


def rounded(period: float) -> float:
    """Keep the digits of a period that any light curve could tell apart."""
    return float(f"{period:.10g}")
