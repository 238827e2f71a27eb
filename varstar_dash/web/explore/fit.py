"""From a view to its fit and its selection, through the cache."""

import math
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varstar_dash.analysis.luminosity import parse_moduli
from varstar_dash.analysis.quantities import inside
from varstar_dash.analysis.shapes import Analysis, Options, analyse
from varstar_dash.errors import VarstarError
from varstar_dash.store.collection import Collection
from varstar_dash.store.opening import open_curves
from varstar_dash.store.sample import Sample
from varstar_dash.web.explore.view import FIT, Fit, Lasso, View
from varstar_dash.web.serving.cache import cached
from varstar_dash.web.views import from_query, periods

_DEEPEST = 5
_DAMAGED = "The selection in this address is damaged. Clear it and draw it again."


def fitted(view: Fit) -> Analysis:
    return cached(_analyse, open_curves(view.collection), fit_of(view))


def fit_of(view: Fit) -> Fit:
    return Fit(**{name: getattr(view, name) for name in FIT})


def selected(view: View) -> Sample:
    """Return the fitted stars that are in the lasso, or all of them if there is none."""
    sample = fitted(view).sample
    return sample & _enclosed(sample.collection, view.lasso) if view.lasso else sample


def selection_mask(view: View) -> NDArray[np.bool_]:
    """Mark the `selected` stars among the fitted ones."""
    return np.isin(fitted(view).sample.rows, selected(view).rows, kind="table")


def scope(view: Fit) -> dict[str, Any]:
    """Return the arguments of `Collection.select`."""
    return {
        "galaxies": list(view.galaxies) or None,
        "classes": list(view.classes) or None,
        "period": periods(view),
    }


def choices(view: Fit) -> dict[str, Any]:
    """Return the arguments of `analyse` that differ from its defaults."""
    values = {field: getattr(view, field.name) for field in fields(Options)}
    return {field.name: value for field, value in values.items() if value != field.default}


def read_lasso(text: str) -> tuple[Lasso, list[tuple[float, float]]]:
    """Decode a lasso and its corners."""
    if text.count("within") > _DEEPEST:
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


def sample_of(collection: Collection, fit: Fit) -> Sample:
    sample = collection.select(**scope(fit))
    return sample & _enclosed(collection, fit.within) if fit.within else sample


def _analyse(collection: Collection, fit: Fit) -> Analysis:
    return analyse(sample_of(collection, fit), **choices(fit))


def _enclosed(collection: Collection, text: str) -> Sample:
    return cached(_inside, collection, text)


def _inside(collection: Collection, text: str) -> Sample:
    lasso, corners = read_lasso(text)
    # A lasso names no collection: it belongs to the one in view.
    result = cached(_analyse, collection, replace(fit_of(lasso), collection=collection.name))
    return inside(result, lasso.x, lasso.y, corners, moduli=parse_moduli(lasso.moduli))
