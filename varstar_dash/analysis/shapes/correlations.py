"""Which columns shape follows, at fixed period."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.errors import VarstarError
from varstar_dash.science.comparison.partial import FEWEST_STARS, partial_rank_correlation
from varstar_dash.science.rows import spread
from varstar_dash.store.columns.reading import Columns
from varstar_dash.words import listed, shorten

MOST_STARS = 20_000
MOST_COMPONENTS = 10
_HEADER = ["column", "component", "correlation", "stars", "p_value"]


def correlations(result: Analysis, columns: str | Iterable[str] | None = None) -> pd.DataFrame:
    """Rank how numeric `columns`, or expressions, correlate with each PC and IC of `result`.

    A row has `column`, `component`, the rank `correlation` at fixed period and class, the number
    of `stars` used, its `p_value`, and `p_corrected` for the number of rows (Bonferroni). The
    strongest comes first. A column with under 20 values, or that period decides, has NaN.
    """
    if not isinstance(result, Analysis):
        raise VarstarError("correlations takes a fit: pass analyse(collection.select(…)).")
    described = result.sample.collection.columns
    columns = [columns] if isinstance(columns, str) else columns
    count = min(result.components, MOST_COMPONENTS)
    components = [f"{kind}{number + 1}" for kind in ("pc", "ic") for number in range(count)]
    period = result.sample.column("period").to_numpy()
    classes = result.sample.column("class").cat.codes.to_numpy()
    rows = []
    for column in map(described.describe, _candidates(described) if columns is None else columns):
        if not column.is_numeric:
            raise VarstarError(
                f"{shorten(column.name)} holds no numbers. Compare two of its groups instead."
            )
        values = result.column(column.name).to_numpy(np.float64, na_value=np.nan)
        known = np.flatnonzero(np.isfinite(values))
        used = known[spread(len(known), MOST_STARS)]
        scores = np.hstack([result.pcs[used, :count], result.ics[used, :count]]).T
        found = partial_rank_correlation(values[used], scores, period[used], classes[used])
        rows += [
            (column.name, component, correlation, len(used), p_value)
            for component, correlation, p_value in zip(components, *found, strict=True)
        ]
    table = pd.DataFrame(rows, columns=_HEADER)
    table["p_corrected"] = (table["p_value"] * table["p_value"].count()).clip(upper=1)
    return table.sort_values(
        "correlation", key=abs, ascending=False, kind="stable", ignore_index=True
    )


def _candidates(columns: Columns) -> list[str]:
    """Leave out the ephemeris, and whatever is measured from the curve but its amplitude."""
    return [
        name
        for name, column in columns.items()
        if column.is_numeric
        and column.offered
        and name not in ("period", "log_period", "epoch")
        and (column.origin != "measured" or name == "amplitude")
        and not columns.follows_fit(name)
    ]


def written(table: pd.DataFrame) -> pd.DataFrame:
    """Return rows of `correlations` with their numbers as text for a reader."""

    def chance(p: float) -> str:
        return f"{p:.2g}" if p >= 1e-6 else "< 1e-6"

    return table.assign(
        correlation=table["correlation"].map("{:+.2f}".format),
        stars=table["stars"].map("{:,}".format),
        p_value=table["p_value"].map(chance),
        p_corrected=table["p_corrected"].map(chance),
    )


def unranked(table: pd.DataFrame) -> list[str]:
    """Say which columns of `correlations` have none, and why."""
    missing = table[table["correlation"].isna()].drop_duplicates("column")
    few = missing["stars"] < FEWEST_STARS
    reasons = {
        f"Fewer than {FEWEST_STARS} stars have a value of": missing["column"][few].tolist(),
        "At fixed period and class, nothing varies in": missing["column"][~few].tolist(),
    }
    return [f"{reason} {listed(names)}." for reason, names in reasons.items() if names]
