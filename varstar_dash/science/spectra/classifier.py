"""Support vector machines that tell one class of spectra from the rest, and how to test them.

scikit-learn takes a second to import, so each function imports what it uses.
"""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

Split = tuple[np.ndarray, np.ndarray]  # training rows, test rows

_FOLDS = 4
_SOFTENINGS = (0.02, 0.05, 0.15)
_PENALTIES = (3.0, 30.0)
_GAMMAS = (0.003, 0.01, 0.03)


def half_splits(target: np.ndarray, objects: np.ndarray, count: int, seed: int) -> Iterator[Split]:
    """Put half of the objects of the `target` class, and half of the others, in each part."""
    _, member = np.unique(objects, return_inverse=True)
    of_target = np.bincount(member, target) > 0
    rng = np.random.default_rng(seed)
    for _ in range(count):
        sides = (rng.permutation(np.flatnonzero(side)) for side in (of_target, ~of_target))
        training = np.isin(member, np.concatenate([side[::2] for side in sides]))
        yield np.flatnonzero(training), np.flatnonzero(~training)


def inner_folds(target: np.ndarray, objects: np.ndarray) -> list[Split]:
    """Deal the objects into four folds, those of the `target` class first."""
    _, member = np.unique(objects, return_inverse=True)
    order = np.argsort(np.bincount(member, target) == 0, kind="stable")
    fold = (np.argsort(order) % _FOLDS)[member]
    return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(_FOLDS)]


def paper_svm(sigma: float = 1.0, *, standardise: bool = True) -> "Pipeline":
    """A Gaussian kernel of width σ: on standardised scores with C = 10, or raw ones with C = 1."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    scaler = StandardScaler(with_mean=standardise, with_std=standardise)
    return make_pipeline(scaler, SVC(C=10 if standardise else 1, gamma=0.5 / sigma**2))


def boundary(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return where the paper's SVM on `points` (n, 2) changes its answer: (k, 2), NaN at breaks."""
    from contourpy import contour_generator

    low, high = points.min(axis=0), points.max(axis=0)
    x, y = np.meshgrid(*np.linspace(low - (high - low) / 20, high + (high - low) / 20, 90).T)
    margin = paper_svm().fit(points, target).decision_function(np.c_[x.ravel(), y.ravel()])
    pieces: Any = contour_generator(x, y, margin.reshape(x.shape)).lines(0)
    return np.vstack([np.empty((0, 2)), *(np.vstack([piece, [np.nan] * 2]) for piece in pieces)])


def tuned_svm(
    features: np.ndarray, lines: int, target: np.ndarray, folds: list[Split]
) -> "Pipeline":
    """Return the unfitted model that does best in cross-validation over `folds` of these rows.

    The first `lines` columns are line contrasts. They span three decades, so they pass through an
    arcsinh, whose softening is chosen together with C and the kernel's width.
    """
    from sklearn.base import clone
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler
    from sklearn.svm import SVC

    tried = []
    for softening in _SOFTENINGS:
        prepare = make_pipeline(
            FunctionTransformer(_compress, kw_args={"lines": lines, "softening": softening}),
            SimpleImputer(strategy="median", keep_empty_features=True),
            StandardScaler(),
        )
        prepared = [clone(prepare).fit(features[fit]).transform(features) for fit, _ in folds]
        for penalty, gamma in product(_PENALTIES, _GAMMAS):
            machine = SVC(C=penalty, gamma=gamma)
            correct = sum(
                np.sum(machine.fit(points[fit], target[fit]).predict(points[held]) == target[held])
                for points, (fit, held) in zip(prepared, folds, strict=True)
            )
            tried.append((correct, make_pipeline(prepare, machine)))
    return clone(max(tried, key=lambda pair: pair[0])[1])


def _compress(features: np.ndarray, lines: int, softening: float) -> np.ndarray:
    return np.c_[np.arcsinh(features[:, :lines] / softening), features[:, lines:]]
