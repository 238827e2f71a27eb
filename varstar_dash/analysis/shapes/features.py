"""Catalogue values that can join the shape in a clustering."""

import numpy as np

from varstar_dash.analysis.shapes.options import FEATURES
from varstar_dash.errors import VarstarError
from varstar_dash.store.sample import Sample

WEIGHT = 2.0  # the standard deviation of a feature, that of the whole shape being 1


def feature(sample: Sample, name: str) -> np.ndarray:
    """Return one of `FEATURES` (n,), NaN where a star has none."""
    if name == "colour":
        return sample.column("v_mag").to_numpy() - sample.column("i_mag").to_numpy()
    values = sample.column("period" if name == "log_period" else name).to_numpy(np.float64)
    return np.log10(values, out=np.full(len(values), np.nan), where=values > 0)


def _filled(sample: Sample, name: str) -> tuple[np.ndarray, list[str]]:
    """Return `feature` with the median for what is missing, and a note that says how often."""
    values = feature(sample, name)
    missing = ~np.isfinite(values)
    if missing.all():
        raise VarstarError(f"None of these stars has {FEATURES[name]}: cluster without it.")
    if not missing.any():
        return values, []
    note = (
        f"{FEATURES[name]} is missing for {missing.sum():,} of {len(values):,} stars, "
        "which were clustered as if they had the median."
    )
    return np.where(missing, np.median(values[~missing]), values), [note]


def with_features(
    scores: np.ndarray, sample: Sample, names: tuple[str, ...]
) -> tuple[np.ndarray, list[str]]:
    """Append the standardised features to `scores` (n, k); also return notes for the user."""
    if not names:
        return scores, []
    spread = WEIGHT * np.sqrt(scores.var(axis=0, dtype=np.float64).sum())
    columns, notes = list(scores.T), []
    for name in names:
        values, note = _filled(sample, name)
        columns.append((values - values.mean()) * spread / max(values.std(), 1e-6))
        notes += note
    return np.array(columns, np.float32).T, notes
