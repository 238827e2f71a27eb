"""The columns that a collection was imported with, and those that follow from its bands."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from varstar_dash.classes import UNKNOWN
from varstar_dash.resources import data_toml
from varstar_dash.science.expression.syntax import quoted
from varstar_dash.store.columns.description import Column, by_wavelength, standard_columns


class StoredColumns:
    """`bands` have a mean magnitude, from blue to red. `magnitude` suits a P-L relation best.

    A standard column in which no star has a value is still `described`, but not offered.
    """

    def __init__(self, frame: pd.DataFrame, own: Iterable[Column]) -> None:
        self.frame = frame
        self.described = dict(standard_columns()) | {column.name: column for column in own}
        means = {
            name: frame[column.formula or name].notna()
            for name, column in self.described.items()
            if column.kind == "magnitude" and column.offered and column.origin != "derived"
        }
        self.bands = by_wavelength(name for name, known in means.items() if known.any())
        listed = [tuple(pair) for pair in data_toml("star_columns.toml")["colours"]]
        pairs = [
            pair
            for pair in (*listed, tuple(self.bands[:2]))
            if len(set(pair) & set(self.bands)) == 2 and (means[pair[0]] & means[pair[1]]).any()
        ]
        commonest = max(self.bands, key=lambda band: means[band].sum(), default="I")
        self.reddest = pairs[0][1] if pairs else commonest
        """The magnitude that goes with `colour`."""
        self.magnitude = "W" if ("V", "I") in pairs or not self.bands else self.reddest
        if pairs and pairs[0] != ("V", "I"):
            blue, red = pairs[0]
            formula = f"{quoted(blue)} - {quoted(red)}"
            self._change("colour", label=f"{blue} − {red}", title="", needs="", formula=formula)
        title = f"{self.magnitude} − fitted relation (mag)"
        self._change("residual", label=f"Δ{self.magnitude}", title=title)
        has = {
            **{name: _has_values(frame[name]) for name in frame if name in standard_columns()},
            **{name: name in self.bands for name in means},
            "W": ("V", "I") in pairs,
            "colour": bool(pairs),
            "residual": bool(self.bands),
        }
        for name in (name for name, present in has.items() if not present and name != "class"):
            self._change(name, offered=False)

    def _change(self, name: str, **changes: object) -> None:
        self.described[name] = replace(self.described[name], **changes)  # type: ignore[arg-type]


def _has_values(values: pd.Series) -> bool:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return list(values.cat.categories) != [UNKNOWN]
    return bool(values.any() if values.dtype == bool else values.notna().any())
