"""From a view to its sparse fit, through the background jobs and the cache."""

from typing import Any

from varstar_dash.analysis.spectra.sample import SparseOptions, SpectraSample
from varstar_dash.analysis.spectra.sparse import SparseFit, sparse_curves, sparse_spectra
from varstar_dash.errors import VarstarError
from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import SpectraCollection
from varstar_dash.web.jobs.polling import Job, finished, poll
from varstar_dash.web.pages.spectra.view import SparseSetup
from varstar_dash.web.selection import sample_of


def fit_call(view: SparseSetup) -> tuple[Any, ...]:
    """Return the function that makes the fit, and its arguments."""
    collection = open_collection(view.collection)
    if isinstance(collection, SpectraCollection):
        return sparse_spectra, collection, spectra_sample(view).options
    return sparse_curves, sample_of(view), view.method, SparseOptions(start=view.start)


def fit_job(view: SparseSetup) -> Job:
    return poll(*fit_call(view))


def fitted(view: SparseSetup) -> SparseFit:
    return finished(fit_job(view))


def spectra_sample(view: SparseSetup) -> SpectraSample:
    collection = open_collection(view.collection)
    if not isinstance(collection, SpectraCollection):
        raise VarstarError("The classifiers work on spectra. Choose a collection of them.")
    return SpectraSample(
        collection, SparseOptions(**sparse_arguments(view, collection)).resolved(collection)
    )


def sparse_arguments(view: SparseSetup, collection: SpectraCollection) -> dict[str, Any]:
    """Return the arguments of `sparse` for spectra."""
    ends = zip((view.bluest, view.reddest), collection.span, strict=True)
    return {
        "classes": list(view.classes) or None,
        "normalisation": view.normalisation,
        "span": tuple(usual if given is None else given for given, usual in ends),
        "start": view.start,
    }
