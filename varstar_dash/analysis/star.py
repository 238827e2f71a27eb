"""One star of a collection, with its photometry and fitted curves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.shape import Shape, fit_shape
from varstar_dash.store.collection import Collection


@dataclass(frozen=True)
class Star:
    """`values` is its row of `collection.stars`. The first of `bands` gives its shape."""

    collection: Collection
    row: int
    values: dict[Any, Any]
    bands: dict[str, Photometry]

    @property
    def band(self) -> str:
        return next(iter(self.bands))

    @property
    def photometry(self) -> Photometry:
        return self.bands[self.band]

    @cached_property
    def shape(self) -> Shape:
        return fit_shape(self.photometry, self.values["period"], self.values["epoch"])

    def rebuilt(self, result: Analysis) -> NDArray[np.float64]:
        """Return what the components of `result` keep of the curve, as 1,000 magnitudes."""
        method = result.options.method
        return self.shape.unscale(result.reconstruct(self.shape.curve(method)), method)


def open_star(collection: Collection, id: str) -> Star:
    row = collection.find(id)
    return Star(collection, row, collection.stars.iloc[row].to_dict(), collection.photometry(row))
