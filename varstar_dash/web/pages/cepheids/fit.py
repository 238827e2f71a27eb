"""From a view to one sample, fit and search for each galaxy, through the cache."""

from dataclasses import replace
from typing import Any

from varstar_dash.analysis.cepheids.breaks import Breaks, breaks
from varstar_dash.analysis.shapes.analysis import Analysis, analyse
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.store.sample import Sample
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.pages.cepheids.view import View
from varstar_dash.web.selection import Stars, sample_of

MOST_GALAXIES = 4


def fit_options(view: View) -> dict[str, Any]:
    """Return the arguments that `analyse` and `breaks` share."""
    return {"method": view.method, "components": view.components, "seed": view.seed}


def samples(view: View) -> dict[str, Sample]:
    """Return the stars of each column. Galaxies are fitted apart, as in the paper."""
    chosen = sample_of(replace(Stars.of(view), classes=(view.mode,)))
    galaxy = chosen.column("galaxy")
    present = list(galaxy.unique())
    if not present:
        raise VarstarError(
            f"There are no {view.mode} stars in these galaxies and periods: widen the choice."
        )
    if len(present) > MOST_GALAXIES:
        raise VarstarError(
            f"{len(present)} galaxies have {view.mode} stars: tick up to {MOST_GALAXIES}."
        )
    return {name: chosen.subset((galaxy == name).to_numpy()) for name in present}


def fitted(view: View, sample: Sample) -> Analysis:
    return cached(analyse, sample, clusters=1, **fit_options(view))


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
