"""The numbers that a star can be plotted, coloured or selected by."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.analysis.cepheids.luminosity import Moduli
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.science.polygon import within_polygon
from varstar_dash.store.sample import Sample


def quantity(result: Analysis, name: str, *, moduli: Moduli | None = None) -> NDArray[np.floating]:
    """Return a column or an expression for each star of `result`, or NaN where it has none.

    A flag is 0 or 1. Text is numbered from 0, in the order of the `levels` that these stars have.
    """
    values = result.column(name, moduli=moduli)
    if result.sample.collection.columns.describe(name).kind != "text":
        return values.to_numpy(np.float32 if values.dtype == np.float32 else float, na_value=np.nan)
    codes = levels(values).cat.remove_unused_categories().cat.codes.to_numpy()
    return np.where(codes < 0, np.nan, codes)


def levels(values: pd.Series) -> pd.Series:
    """Return text, flags or cluster numbers as categories that are named in words."""
    categories = values.astype("category")
    if pd.api.types.is_bool_dtype(values):
        return categories.cat.rename_categories(lambda flag: "yes" if flag else "no")
    return categories.cat.rename_categories(categories.cat.categories.astype(str))


def inside(
    result: Analysis,
    x: str,
    y: str,
    outline: Sequence[tuple[float, float]],
    *,
    moduli: Moduli | None = None,
) -> Sample:
    """Return the stars of `result` that lie within a polygon in the plane of two quantities."""
    corners = np.asarray(outline, dtype=float)
    if corners.ndim != 2 or corners.shape[1] != 2 or len(corners) < 3:
        raise VarstarError("An outline needs at least three corners, each a pair of numbers.")
    across, up = quantity(result, x, moduli=moduli), quantity(result, y, moduli=moduli)
    return result.sample.subset(within_polygon(across, up, corners))
