"""From a view to its sparse fit, through the background jobs and the cache."""

from dataclasses import fields
from typing import Any

from varstar_dash.analysis.sparse import SparseFit, sparse_curves, sparse_spectra
from varstar_dash.analysis.spectra_sample import SparseOptions, SpectraSample
from varstar_dash.errors import VarstarError
from varstar_dash.store.opening import open_collection
from varstar_dash.store.spectra import SpectraCollection
from varstar_dash.web.explore.fit import sample_of
from varstar_dash.web.explore.view import Fit as CurveFit
from varstar_dash.web.serving.jobs import Job, poll
from varstar_dash.web.spectra.view import FIT, Fit


def fit_job(view: Fit) -> Job:
    collection = open_collection(view.collection)
    if isinstance(collection, SpectraCollection):
        return poll(sparse_spectra, collection, spectra_sample(view).options)
    sample = sample_of(collection, curve_fit(view))
    return poll(sparse_curves, sample, view.method, SparseOptions(start=view.start))


def fitted(view: Fit) -> SparseFit:
    return finished(fit_job(view))


def finished(job: Job) -> Any:
    """Return a job's result, or say why there is none."""
    if job.state != "done":
        raise VarstarError(job.message or "Computing…")
    return job.result


def spectra_sample(view: Fit) -> SpectraSample:
    collection = open_collection(view.collection)
    if not isinstance(collection, SpectraCollection):
        raise VarstarError("The classifiers work on spectra. Choose a collection of them.")
    return SpectraSample(
        collection, SparseOptions(**choices(view, collection)).resolved(collection)
    )


def choices(view: Fit, collection: SpectraCollection) -> dict[str, Any]:
    """Return the arguments of `sparse` for spectra."""
    ends = zip((view.bluest, view.reddest), collection.span, strict=True)
    return {
        "classes": list(view.classes) or None,
        "normalisation": view.normalisation,
        "span": tuple(usual if given is None else given for given, usual in ends),
        "start": view.start,
    }


def curve_fit(view: Fit) -> CurveFit:
    """Return the same choice of stars as Explore writes it."""
    shared = (field.name for field in fields(CurveFit) if field.name in FIT)
    return CurveFit(**{name: getattr(view, name) for name in shared})
