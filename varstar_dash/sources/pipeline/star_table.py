"""A catalogue, brought to the columns and the order of a collection."""

import numpy as np
import pandas as pd

from varstar_dash.classes import GALAXIES, OGLE_CLASSES, UNKNOWN, in_order

_LABELS = {
    "galaxy": GALAXIES,
    "field": GALAXIES,
    "class": OGLE_CLASSES,
    "subtype": (),
    "survey": (),
}
_NUMBERS = ("period", "epoch", "i_mag", "v_mag", "ra", "dec")


def standard_table(catalogue: pd.DataFrame) -> pd.DataFrame:
    """Return the standard columns, indexed by position, with what is missing marked unknown."""
    given = catalogue.reset_index(drop=True)
    table = pd.DataFrame({"id": given["id"].astype("str")})
    for name, known in _LABELS.items():
        labels = pd.Categorical(given.get(name, [UNKNOWN]))
        names = [str(label).strip() or UNKNOWN for label in labels.categories] + [UNKNOWN]
        order = in_order(names, known)
        position = {label: at for at, label in enumerate(order)}
        codes = np.array([position[label] for label in names], np.int32)[labels.codes]
        table[name] = pd.Categorical.from_codes(np.broadcast_to(codes, len(given)), order)
    for name in _NUMBERS:
        values = given[name].astype(np.float64) if name in given else pd.Series(np.nan, given.index)
        table[name] = values.where(np.isfinite(values)) if np.isinf(values).any() else values
    table["period_searched"] = table["period"].isna() | given.get("period_searched", False)
    return table


def block_order(table: pd.DataFrame) -> np.ndarray:
    """Return the positions by galaxy, then class, then the catalogue's own order."""
    return np.lexsort((table["class"].cat.codes, table["galaxy"].cat.codes))
