"""What each plot shows: the named kinds of plot, and the four that suit a collection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.analysis.columns.quantities import quantity
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.store.columns.description import COMPONENT
from varstar_dash.store.columns.reading import Columns
from varstar_dash.web.pages.explore.view import AUTO, HISTOGRAM, View

_RELATION, _COLOURS, _BAILEY, _FOURIER = (
    "Period–luminosity", "Colour–magnitude", "Bailey diagram", "Fourier"
)  # fmt: skip


@dataclass(frozen=True)
class Plane:
    """The two columns that a plot shows, and the part of them in view."""

    x: str
    y: str
    window: tuple[float, ...]

    @classmethod
    def of(cls, view: View, columns: Columns, plot: int) -> "Plane":
        x, y = (column_of(view, columns, f"{axis}{plot}") for axis in "xy")
        window = getattr(view, f"zoom{plot}")
        return cls(x, y, window if len(window) == 4 else ())

    @property
    def is_histogram(self) -> bool:
        return self.y == HISTOGRAM

    def values(self, view: View, result: Analysis) -> list[NDArray[np.floating]]:
        """In a histogram, every star lies on the horizontal axis."""
        moduli = parse_moduli(view.moduli)
        x = quantity(result, self.x, moduli=moduli)
        return [
            x,
            np.zeros(len(x)) if self.is_histogram else quantity(result, self.y, moduli=moduli),
        ]

    def title(self, columns: Columns) -> str:
        """Name the plot by the preset that it is a variant of."""
        if self.is_histogram:
            return "Histogram"
        try:
            x, y = columns.describe(self.x), columns.describe(self.y)
        except VarstarError:
            return "Custom"
        across = "log_period" if x.name == "period" else x.name
        if (component := COMPONENT.fullmatch(y.name)) and across == "log_period":
            return f"{component[1].upper()}A"
        if y.kind == "magnitude" and across == "log_period":
            return _RELATION
        if y.kind == "magnitude" and x.kind == "number" and x.unit == "mag" and x.formula:
            return _COLOURS
        up = "phi21" if y.name in ("r21", "r31", "phi31") else y.name
        return next(
            (name for name, axes in presets(columns).items() if axes == (across, up)), "Custom"
        )


def presets(columns: Columns) -> dict[str, tuple[str, str]]:
    """Return the (x, y) of each kind of plot that a collection has the columns for."""
    planes = {
        "PCA": ("log_period", "pc1"),
        "ICA": ("log_period", "ic1"),
        _FOURIER: ("log_period", "phi21"),
        _RELATION: ("log_period", columns.stored.magnitude),
        "P–L residuals": ("log_period", "residual"),
        _COLOURS: ("colour", columns.stored.reddest),
        _BAILEY: ("log_period", "amplitude"),
        "Sky": ("ra", "dec"),
    }
    return {name: axes for name, axes in planes.items() if all(columns[a].offered for a in axes)}


def automatic(columns: Columns) -> dict[str, str]:
    """Return what `AUTO` stands for in each field. Stars of no known galaxy show no relation."""
    planes = presets(columns)
    wanted = [_RELATION] if columns["galaxy"].offered else []
    third, fourth, *_ = (planes[n] for n in (*wanted, _COLOURS, _BAILEY, _FOURIER) if n in planes)
    axes = zip(("x3", "y3", "x4", "y4"), (*third, *fourth), strict=True)
    return {**dict(axes), "band": columns.stored.magnitude}


def column_of(view: View, columns: Columns, field: str) -> str:
    name = getattr(view, field)
    return automatic(columns).get(field, name) if name == AUTO else name
