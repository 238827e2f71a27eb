"""A collection made ready to judge new stars: its classifier, its band, its nearest members."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varstar_dash.classes import OGLE_CLASSES, UNKNOWN, in_order
from varstar_dash.science import classifier
from varstar_dash.science.folding import align
from varstar_dash.science.shape import Shape
from varstar_dash.science.similarity import likeness
from varstar_dash.store.collection import Collection
from varstar_dash.store.sample import Sample
from varstar_dash.words import first_few

TRAINING_STARS = 3500
"""Shared evenly between the classes. More takes longer and gains little."""

MOST_CLASSES = 30
_COMPARED = 1500


@dataclass(frozen=True, eq=False)
class Reference:
    """Made by `train_reference`. Without two classes to tell apart, `classifier` is None.

    The `eclipsing` classes are those that the collection folds with minimum light at phase 0.
    `key` names the stars that it was trained on.
    """

    collection: Collection
    key: str
    classes: tuple[str, ...]
    classifier: classifier.Classifier | None
    band: str | None
    notes: tuple[str, ...]
    eclipsing: frozenset[str] = frozenset()

    @property
    def confusion(self) -> pd.DataFrame | None:
        """Cross-validated counts, with the catalogue's class down and the classifier's across."""
        if self.classifier is None:
            return None
        return pd.DataFrame(self.classifier.confusion, list(self.classes), list(self.classes))

    def probabilities(self, shape: Shape) -> dict[str, float]:
        """Return each class's probability, the likeliest first."""
        if self.classifier is None:
            return {}
        (row,) = self.classifier.probabilities(shape_features(shape))
        return {self.classes[i]: float(row[i]) for i in np.argsort(-row, kind="stable")}

    def reach(self, name: str | None) -> float:
        """Return the distance beyond which a star of this class is unlike the reference."""
        # Eclipses come in any period, depth and width, so their stars lie farther apart.
        return 1.5 if name in self.eclipsing else 1.0

    def nearest(self, shape: Shape, count: int, *, by_amplitude: bool) -> pd.DataFrame:
        """Return the stars most like `shape`, indexed by row, with their `distance`.

        Curves are compared for the 1,500 stars closest in period and amplitude, which bounds
        the work in a collection of any size.
        """
        stars = self.collection.stars
        scale = likeness.scale_distance(
            shape.period,
            shape.amplitude if by_amplitude else None,
            stars["period"].to_numpy(),
            stars["amplitude"].to_numpy(),
        )
        rows = np.sort(np.argpartition(scale, min(_COMPARED, len(scale) - 1))[:_COMPARED])
        curves = self.collection.matrix("smooth")[rows]
        form = likeness.shape_distance(shape.smooth, shape.smooth_error, curves)
        distance = np.hypot(scale[rows], form)
        best = np.argsort(distance, kind="stable")[:count]
        found = stars[["id", "galaxy", "class", "period", "amplitude"]].iloc[rows[best]]
        # A categorical column would carry every name in the collection along.
        names = dict.fromkeys(["id", "galaxy", "class"], object)
        return found.astype(names).assign(distance=distance[best])


def shape_features(shape: Shape) -> np.ndarray:
    """Return one star's features, shape (1, m)."""
    aligned = align(shape.smooth, shape.shift)[None]
    return classifier.features(aligned, np.array([shape.period]), np.array([shape.amplitude]))


def train_reference(stars: Collection | Sample) -> Reference:
    """Train on a collection, or on a choice of its stars. Seeded, and bounded in time."""
    sample = stars if isinstance(stars, Sample) else stars.select()
    collection, table = sample.collection, sample.collection.stars
    labels = table["class"].iloc[sample.rows]
    counts = labels.value_counts().drop(UNKNOWN, errors="ignore")
    learnt = counts[counts >= classifier.FOLDS].index[:MOST_CLASSES]
    classes = in_order(learnt, OGLE_CLASSES) if len(learnt) > 1 else []

    spread = np.linspace(0, len(sample) - 1, 15).astype(int)
    bands = Counter(next(iter(collection.photometry(row))) for row in sample.rows[spread])
    band = None if (commonest := bands.most_common(1)[0][0]) == UNKNOWN else commonest
    if not classes:
        note = (
            f"{collection.name!r} cannot give a class: that takes two classes of at least "
            f"{classifier.FOLDS} stars each. Choose a reference with known classes."
        )
        return Reference(collection, sample.key, (), None, band, (note,))

    rng = np.random.default_rng(0)
    members = [sample.rows[(labels == name).to_numpy()] for name in classes]
    share = TRAINING_STARS // max(len(classes), len(OGLE_CLASSES))
    chosen = [np.sort(rng.choice(rows, min(share, len(rows)), replace=False)) for rows in members]
    rows = np.concatenate(chosen)
    shift, period, amplitude = (table[c].to_numpy()[rows] for c in ("shift", "period", "amplitude"))
    curves = collection.matrix("smooth")[rows]
    described = classifier.features(align(curves, shift), period, amplitude)
    codes = np.repeat(np.arange(len(classes)), list(map(len, chosen)))
    trained = classifier.train(described, codes)
    dip_first = np.bincount(codes, curves[:, 0]) > 0.6 * np.bincount(codes)
    eclipsing = frozenset(np.compress(dip_first, classes).tolist())
    notes = _unlearnt(counts, classes)
    return Reference(collection, sample.key, tuple(classes), trained, band, notes, eclipsing)


def _unlearnt(counts: pd.Series, classes: list[str]) -> tuple[str, ...]:
    rare = counts[counts > 0].drop(classes)
    if rare.empty:
        return ()
    names = first_few([f"{name} ({count})" for name, count in rare.items()], 8)
    return (
        f"Too rare in the reference to be learnt, so never given as a class: {names}. "
        "Such stars still appear among the nearest.",
    )
