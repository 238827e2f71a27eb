"""Columns that can join the shape in a clustering."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from varstar_dash.analysis.columns.fit_values import FitColumns
from varstar_dash.errors import VarstarError
from varstar_dash.science.expression.syntax import quoted
from varstar_dash.store.columns.description import Column
from varstar_dash.store.sample import Sample

WEIGHT = 2.0  # the standard deviation of a feature, that of the whole shape being 1
MOST_LEVELS = 20


def feature(sample: Sample, name: str) -> np.ndarray:
    """Return a numeric column (n,) as it is clustered on, NaN where a star has none."""
    columns = sample.collection.columns
    return _numbers(columns[name], columns.read(name, sample.index))


def feature_label(column: Column) -> str:
    return f"log {column.label.lower()}" if column.logarithmic else column.label


def spelt_features(sample: Sample, names: Sequence[str]) -> tuple[str, ...]:
    """Return each once and in the columns' own order, so that equal requests are equal."""
    columns = sample.collection.columns
    wanted = {columns.describe(name).name for name in names}
    return (*(name for name in columns if name in wanted), *sorted(wanted.difference(columns)))


def with_features(
    scores: np.ndarray, fit: FitColumns, names: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    """Append the standardised features to `scores` (n, k); also return notes for the user."""
    if not names:
        return scores, []
    spread = WEIGHT * np.sqrt(scores.var(axis=0, dtype=np.float64).sum())
    rows, notes = list(scores.T), []
    for name in names:
        column, values = fit.sample.collection.columns.describe(name), fit.read(name)
        parts = _numbers(column, values)[None] if column.is_numeric else _indicators(column, values)
        if (missing := ~np.isfinite(parts[0])).any():
            notes.append(_gap_note(column, missing))
            parts = np.where(missing, np.median(parts[:, ~missing], axis=1)[:, None], parts)
        scale = spread / max(np.sqrt(parts.var(axis=1).sum()), 1e-6)
        rows += list((parts - parts.mean(axis=1)[:, None]) * scale)
    return np.array(rows, np.float32).T, notes


def _numbers(column: Column, values: pd.Series) -> np.ndarray:
    numbers = values.to_numpy(np.float64)
    if not column.logarithmic:
        return numbers
    return np.log10(numbers, out=np.full(len(numbers), np.nan), where=numbers > 0)


def _indicators(column: Column, values: pd.Series) -> np.ndarray:
    """Return a row of 0 and 1 for each value, so that any two are equally far apart."""
    codes, names = pd.factorize(values, use_na_sentinel=False)
    if len(names) > MOST_LEVELS:
        raise VarstarError(
            f"{column.label} has {len(names):,} different values, and text can be clustered on "
            f"only if it has at most {MOST_LEVELS}."
        )
    return (codes == np.arange(len(names))[:, None]).astype(float)


def _gap_note(column: Column, missing: np.ndarray) -> str:
    if missing.all():
        raise VarstarError(f"None of these stars has {feature_label(column)}: cluster without it.")
    gap = f"{feature_label(column)} is missing for {missing.sum():,} of {len(missing):,} stars"
    if missing.mean() > 0.5:  # the clusters would show who has a value, not what it is
        raise VarstarError(
            f"{gap}. Cluster without it, or keep those that have it with the filter "
            f"known({quoted(column.name)})."
        )
    return f"{gap}, which were clustered as if they had the median."
