"""Which stars are in view: the fields that choose them, the lasso, and the fit it is drawn on."""

import math
import re
import textwrap
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Self

from dash import set_props
from flask import has_request_context
from pydantic import Field

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.analysis.columns.quantities import inside
from varstar_dash.analysis.shapes.analysis import Analysis, analyse
from varstar_dash.analysis.shapes.options import Options, Recipe, Scores
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.science.folding import Method
from varstar_dash.store.collection import Collection
from varstar_dash.store.opening import open_curves
from varstar_dash.store.sample import Sample
from varstar_dash.web.cache.shelves import cached, cached_with, in_turn
from varstar_dash.web.jobs.polling import Job, finished, poll
from varstar_dash.web.parts.downloads import arguments
from varstar_dash.web.views import Formula, Name, Names, defaults, from_query, periods, to_query

WANTED_FIT = "wanted-fit"
"""The id of the store that names the long fit which a page waits for."""

_QUICK_SIZE, _QUICK_SCORES = 12, 10_000_000  # components or clusters, and those times the stars
_DEEPEST = 5
_DAMAGED = "The selection in this address is damaged. Clear it and draw it again."


@dataclass(frozen=True)
class Scope:
    """The fields that every page of light curves has."""

    collection: Name = ""
    galaxies: Names = ()
    shortest: Annotated[float, Field(ge=0)] | None = None
    longest: Annotated[float, Field(ge=0)] | None = None
    where: Formula = ""

    @classmethod
    def of(cls, view: object) -> Self:
        """Take these fields from a view that has some of them, and perhaps others."""
        return cls(**{name: getattr(view, name) for name in defaults(cls) if hasattr(view, name)})


@dataclass(frozen=True)
class Stars(Scope):
    """`within` is an encoded `Lasso` that narrows them."""

    classes: Names = ()
    within: str = ""


@dataclass(frozen=True)
class Fit(Stars):
    """The stars, and how they are fitted."""

    method: Method = "smooth"
    components: int | None = None
    standardise: bool = False
    seed: int = 0
    clusters: int = 4
    recipe: Recipe = "paper"
    cluster_on: Scores = "ic"
    features: Names = ()


@dataclass(frozen=True)
class Lasso(Fit):
    """An outline with the fit it was drawn on, so that it holds the same stars after a refit."""

    method: Method = "linear"  # every lasso states it, but for those drawn when this was usual
    moduli: Name = ""
    x: Formula = ""
    y: Formula = ""
    outline: Annotated[str, Field(max_length=2000)] = ""


SCOPE, STARS, FIT = (tuple(defaults(kind)) for kind in (Scope, Stars, Fit))
NARROWING = tuple(name for name in STARS if name != "collection")


def sample_of(view: Stars) -> Sample:
    """Return the stars that a view chooses."""
    collection = open_curves(view.collection)
    sample = collection.select(**_conditions(view))
    return sample & enclosed(collection, view.within) if view.within else sample


def fitted(view: Fit) -> Analysis:
    """Return the fit. A long one is a job, which `parts.long_fits` follows until it can be read."""
    collection, fit = open_curves(view.collection), Fit.of(view)
    if not (has_request_context() and _is_long(collection, fit)):
        return cached(_analyse, collection, fit, stamp(collection, fit))
    if (job := fit_job(fit)).state != "done":
        set_props(WANTED_FIT, {"data": {"fit": to_query(fit, FIT), "state": job.state}})
    return finished(job)


def fit_job(fit: Fit) -> Job:
    collection = open_curves(fit.collection)
    return poll(_analyse, collection, fit, stamp(collection, fit))


def enclosed(collection: Collection, lasso: str) -> Sample:
    return cached_with(stamp(collection, Fit(within=lasso)), _inside, collection, lasso)


def stamp(collection: Collection, fit: Fit, *others: str) -> str:
    """Return what changes with the added columns that a fit, its lassos or `others` read."""
    texts = [fit.where, *fit.features, *others]
    if fit.within:
        lasso, _ = read_lasso(fit.within)
        return stamp(collection, lasso, lasso.x, lasso.y, *texts)
    return collection.columns.stamp(*texts)


def read_lasso(text: str) -> tuple[Lasso, list[tuple[float, float]]]:
    """Decode a lasso and its corners."""
    if len(re.findall("within(=|%(25)*3D)", text)) > _DEEPEST:
        raise VarstarError(f"A selection can be narrowed {_DEEPEST} times. Go back to all stars.")
    lasso, problems = from_query(Lasso, text)
    try:
        numbers = [float(number) for number in lasso.outline.split("_")]
        corners = list(zip(numbers[::2], numbers[1::2], strict=True))
    except ValueError as error:
        raise VarstarError(_DAMAGED) from error
    if problems or len(corners) < 3 or not all(map(math.isfinite, numbers)):
        raise VarstarError(_DAMAGED)
    return lasso, corners


def sample_lines(view: Stars) -> list[str]:
    """Return the Python that sets `sample`, given `collection`."""
    select = f"sample = collection.select({arguments(**_conditions(view))})"
    return [*lasso_lines(view.within, "within"), f"{select} & within"] if view.within else [select]


def fit_lines(fit: Fit) -> list[str]:
    """Return the Python that sets `sample` and `result`."""
    options = ", ".join(filter(None, ["sample", arguments(**_options(fit))]))
    return [*sample_lines(fit), f"result = vd.analyse({options})"]


def lasso_lines(text: str, name: str) -> list[str]:
    """Return the Python that sets `name` to the stars in a lasso."""
    lasso, corners = read_lasso(text)
    moduli = arguments(moduli=dict(parse_moduli(lasso.moduli)) or None)
    call = ", ".join(filter(None, ["result", repr(lasso.x), repr(lasso.y), "outline", moduli]))
    outline = textwrap.fill(f"outline = {corners}", 88, subsequent_indent=" " * 11)
    return [*fit_lines(lasso), outline, f"{name} = vd.inside({call})", ""]


def _conditions(view: Stars) -> dict[str, Any]:
    """Return the arguments of `Collection.select`."""
    return {
        "galaxies": list(view.galaxies) or None,
        "classes": list(view.classes) or None,
        "period": periods(view),
        "where": view.where or None,
    }


def _options(fit: Fit) -> dict[str, Any]:
    """Return the method, and the other arguments of `analyse` that differ from its defaults."""
    values = {field: getattr(fit, field.name) for field in fields(Options)}
    unusual = {field.name: value for field, value in values.items() if value != field.default}
    return {"method": fit.method} | unusual


def _is_long(collection: Collection, fit: Fit) -> bool:
    size = max(fit.components or 0, fit.clusters)
    return size > _QUICK_SIZE or size * len(collection) > _QUICK_SCORES


def _analyse(
    collection: Collection, fit: Fit, stamp: str, *, progress: Progress = silent
) -> Analysis:
    progress("Fitting components and clusters", 0, 1)
    return in_turn(analyse, sample_of(fit), **_options(fit))


def _inside(collection: Collection, text: str) -> Sample:
    lasso, corners = read_lasso(text)
    # A lasso names no collection: it belongs to the one in view.
    result = fitted(replace(lasso, collection=collection.name))
    return inside(result, lasso.x, lasso.y, corners, moduli=parse_moduli(lasso.moduli))
