"""The columns that a fit, and the distances given with it, bring to a sample."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varstar_dash.analysis.cepheids.luminosity import Moduli, magnitudes, period_luminosity
from varstar_dash.errors import VarstarError
from varstar_dash.store.columns.description import COMPONENT
from varstar_dash.store.sample import Sample


@dataclass(frozen=True)
class FitColumns:
    """`scores` holds `pc1`…, `ic1`… and, once there are clusters, `cluster`."""

    sample: Sample
    scores: Mapping[str, np.ndarray]
    moduli: Moduli | None = None

    def read(self, text: str) -> pd.Series:
        """Return any column or expression for the sample, indexed by row in the collection."""
        return self.sample.collection.columns.read(text, self.sample.index, self._fitted)

    def _fitted(self, name: str) -> pd.Series:
        if name in self.scores:
            return pd.Series(self.scores[name], copy=False)
        if name == "residual":
            return pd.Series(period_luminosity(self.sample, None, self.moduli).residuals)
        if COMPONENT.fullmatch(name):
            count = sum(key.startswith("pc") for key in self.scores)
            raise VarstarError(
                f"There is no {name.upper()}: this fit has {count} components. "
                "Ask for more components, or choose another."
            )
        if name == "cluster":
            raise VarstarError(
                "Stars cannot be clustered on their clusters. Choose another column."
            )
        return pd.Series(magnitudes(self.sample, name, self.moduli))
