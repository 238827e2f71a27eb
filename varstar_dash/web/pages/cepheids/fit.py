"""From a view to one sample, fit and search for each galaxy, through the cache."""

from dataclasses import replace
from typing import Any

from varstar_dash.analysis.cepheids.breaks import Breaks, breaks
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.store.opening import open_curves
from varstar_dash.store.sample import Sample
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.pages.cepheids.view import PREFERRED, View
from varstar_dash.web.selection import Fit, Stars, fitted, sample_of

MOST_GALAXIES = 4


def fit_options(view: View) -> dict[str, Any]:
    """Return the arguments that `analyse` and `breaks` share."""
    return {"method": view.method, "components": view.components, "seed": view.seed}


def class_shown(view: View) -> str:
    """Return the class chosen, or else the collection's likeliest to have resonances."""
    if view.mode:
        return view.mode
    counts = open_curves(view.collection).manifest.counts
    return next((name for name in PREFERRED if name in counts), max(counts, key=counts.__getitem__))


def samples(view: View) -> dict[str, Sample]:
    """Return the stars of each column. Galaxies are fitted apart, as in the paper."""
    star_class = class_shown(view)
    chosen = sample_of(replace(Stars.of(view), classes=(star_class,)))
    galaxy = chosen.column("galaxy")
    present = list(galaxy.unique())
    if not present:
        raise VarstarError(f"There are no {star_class} stars in this selection: widen it.")
    if len(present) > MOST_GALAXIES:
        raise VarstarError(
            f"{len(present)} galaxies have {star_class} stars: tick up to {MOST_GALAXIES}."
        )
    return {name: chosen.subset((galaxy == name).to_numpy()) for name in present}


def column_fit(view: View, galaxy: str) -> Analysis:
    return fitted(
        replace(Fit.of(view), galaxies=(galaxy,), classes=(class_shown(view),), clusters=1)
    )


def search_job(view: View) -> Job:
    return poll(searched, samples(view), fit_options(view))


def searched(
    columns: dict[str, Sample], options: dict[str, Any], *, progress: Progress = silent
) -> dict[str, Breaks | str]:
    """Return each galaxy's breaks, or why it cannot be searched, which does not stop the rest."""
    results: dict[str, Breaks | str] = {}
    for galaxy, sample in columns.items():
        progress(f"Searching {galaxy} for breaks", len(results), len(columns))
        try:
            results[galaxy] = cached(breaks, sample, **options)
        except VarstarError as error:
            results[galaxy] = str(error)
    return results
