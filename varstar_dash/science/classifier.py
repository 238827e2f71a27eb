"""Extra trees on shape, period and amplitude, with cross-validated, calibrated probabilities.

Neither apparent magnitude, noise nor the number of points is a feature: they tell the galaxy and
the survey, which in a reference are tangled with the class.
"""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from sklearn.ensemble import ExtraTreesClassifier

FOLDS = 5
_RARE = 30
_TREES = 40
# Forests reset the whole process's warning filters as they vote, and threads would leave them so.
_VOTING = threading.Lock()
"""In each fold's forest. The classifier is the five forests together."""


def features(aligned: np.ndarray, period: np.ndarray, amplitude: np.ndarray) -> np.ndarray:
    """Describe (n, 1000) scaled curves with minimum light at phase 0; returns (n, 26).

    `period` (days) and `amplitude` (mag) have shape (n,). Trees draw features at random, so
    repeating these two gives them a fair say against the many that describe shape.
    """
    centred = aligned - aligned.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1)
    terms = np.fft.rfft(centred)[:, 1:9] * (2 / aligned.shape[1])
    # Harmonics in phase with the first: these hold still when noise moves the minimum.
    turned = terms[:, 1:4] * np.exp(-1j * np.angle(terms[:, :1]) * np.arange(2, 5))
    turned /= np.linalg.norm(terms, axis=1, keepdims=True) + 1e-12
    return np.column_stack(
        [
            *[np.log10(period)] * 3,
            *[np.log10(amplitude * spread)] * 2,
            turned.real,
            turned.imag,
            abs(turned),
            abs(terms[:, 0]) / spread,
            (centred * centred * centred).mean(axis=1) / spread**3,
            aligned.argmin(axis=1) / aligned.shape[1],
            aligned.mean(axis=1),
            terms[:, :4].real,
            terms[:, :4].imag,
        ]
    )


@dataclass(frozen=True, eq=False)
class Classifier:
    """`confusion[i, j]` counts held-out stars of class i that were called j."""

    forests: tuple["ExtraTreesClassifier", ...]
    sharpness: float
    confusion: np.ndarray

    @property
    def balanced_accuracy(self) -> float:
        """The mean over classes of the share of held-out stars called rightly."""
        return float(np.mean(self.confusion.diagonal() / self.confusion.sum(axis=1)))

    def probabilities(self, described: np.ndarray) -> np.ndarray:
        """Return (n, classes) for rows of `features`, taking all classes as equally common."""
        with _VOTING:
            votes = np.mean([forest.predict_proba(described) for forest in self.forests], axis=0)
        return _calibrated(votes, self.sharpness)


def train(described: np.ndarray, labels: np.ndarray, *, seed: int = 0) -> Classifier:
    """Fit to rows of `features` with labels 0, 1, ..., each of which occurs `FOLDS` times or more.

    Each fold's forest votes on the stars it has not seen. Those votes give the confusion matrix
    and the one exponent that calibrates them (temperature scaling, Guo et al. 2017).
    """
    from scipy.optimize import minimize_scalar
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.model_selection import StratifiedKFold

    counts = np.bincount(labels)
    weights = len(labels) / len(counts) / counts[labels]
    forests, votes = [], np.empty((len(labels), len(counts)))
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(described, labels)
    for fold, (seen, held) in enumerate(splits):
        forest = ExtraTreesClassifier(
            _TREES, min_samples_leaf=2, max_features=0.5, random_state=seed + fold
        )
        forests.append(forest.fit(described[seen], labels[seen], weights[seen]))
        votes[held] = forest.predict_proba(described[held])

    # Platt's soft targets: n stars called rightly do not show an error rate below 1 / n.
    # A rare class answers for itself, since the many stars of others say little about it.
    doubt = 1 / (np.where(counts < _RARE, counts, len(labels))[labels, None] + 2)
    right = np.eye(len(counts))[labels]
    targets = weights[:, None] * (right * (1 - doubt) + (1 - right) * doubt / (len(counts) - 1))

    def loss(sharpness: float) -> float:
        return -np.sum(targets * np.log(_calibrated(votes, sharpness)))

    sharpness = minimize_scalar(loss, bounds=(0.05, 4)).x
    confusion = np.zeros((len(counts), len(counts)), int)
    np.add.at(confusion, (labels, votes.argmax(axis=1)), 1)
    return Classifier(tuple(forests), float(sharpness), confusion)


def _calibrated(votes: np.ndarray, sharpness: float) -> np.ndarray:
    odds = (votes + 0.25 / _TREES) ** sharpness  # no vote is weak evidence, not proof
    return odds / odds.sum(axis=1, keepdims=True)
