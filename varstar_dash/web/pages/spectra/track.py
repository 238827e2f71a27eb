"""The slider's track: the steps at each of its places, and the components there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from varstar_dash.analysis.spectra.sparse import SparseFit
from varstar_dash.progress import Progress, silent
from varstar_dash.science.dcpca.paths import STEPS, SparseVectors
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.pages.spectra.fit import fit_call, fit_job
from varstar_dash.web.pages.spectra.view import View

_LAST = STEPS - 1


@dataclass(frozen=True)
class Track:
    """`stops` (places, k) are steps. `moved` is the one component whose step varies, if so."""

    stops: np.ndarray
    moved: int | None
    components: list[SparseVectors]

    @classmethod
    def of(
        cls, fit: SparseFit, stops: ArrayLike, moved: int | None, progress: Progress = silent
    ) -> Self:
        return cls(np.asarray(stops), moved, fit.along(stops, progress))

    def __contains__(self, steps: Sequence[int]) -> bool:
        return bool((self.stops == steps).all(axis=1).any())


def track_job(view: View) -> Job:
    """Return the job of the view's track, or that of its fit until that is done."""
    job = fit_job(view)
    if job.state != "done":
        return job
    moved = None if view.moved == "all" else int(view.moved) - 1
    if moved is None:
        stops = _together(job.result.steps())
    else:
        stops = np.tile(job.result.steps(view.at), (STEPS, 1))
        stops[:, moved] = np.arange(STEPS)
    return poll(_track, fit_call(view), stops, moved)


def _together(optimum: Sequence[int]) -> np.ndarray:
    """Run from every first step, through the optimum half way along, to every last step."""
    places = np.arange(2 * _LAST + 1)
    steps = [np.interp(places, [0, _LAST, 2 * _LAST], [0, step, _LAST]) for step in optimum]
    return np.floor(np.transpose(steps) + 0.5).astype(int)


def _track(
    call: tuple[Any, ...], stops: np.ndarray, moved: int | None, *, progress: Progress
) -> Track:
    return Track.of(cached(*call), stops, moved, progress)
