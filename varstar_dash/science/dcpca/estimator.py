"""DCPCA as a scikit-learn transformer."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from varstar_dash.errors import VarstarError
from varstar_dash.science.dcpca.paths import BAND, Start, data_factor, sparse_paths


class DCPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Sparse PCA by difference-of-convex programming (Sriperumbudur et al. 2011; Bu et al. 2013).

    Parameters
    ----------
    n_components : int, optional
        By default 3, or fewer if the data have fewer dimensions.
    sparsity : (float, float)
        The share of zero loadings wanted. Of 101 values of ρ, each component takes the one nearest
        the middle of this band, and a warning says so if even that is outside it.
    rho : float or one per component, optional
        Use this penalty, with no search. 0 gives PCA.
    cardinality : int or one per component, optional
        Use the least penalty that leaves at most this many non-zero loadings.
    start : {"uniform", "blue", "pca"}
        The first iterate: equal everywhere, equal over the first 28% of the features and zero
        elsewhere, or the leading eigenvector.

    Attributes
    ----------
    components_ : (n_components, n_features)
        Unit vectors, each with its largest loading positive. They need not be orthogonal.
    mean_ : (n_features,)
    rho_, sparsity_ : (n_components,)
    explained_variance_ratio_ : (n_components,)
        The share of the variance that each component adds to the earlier ones.
    paths_ : list of SparsePath
        Each component at every ρ that was tried.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        sparsity: tuple[float, float] = BAND,
        rho: float | Sequence[float] | None = None,
        cardinality: int | Sequence[int] | None = None,
        start: Start = "uniform",
    ) -> None:
        self.n_components = n_components
        self.sparsity = sparsity
        self.rho = rho
        self.cardinality = cardinality
        self.start = start

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        data = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        most = min(len(data) - 1, data.shape[1])
        count = min(3, most) if self.n_components is None else self.n_components
        if count not in range(1, most + 1):
            raise VarstarError(f"n_components must be a whole number from 1 to {most}: {count!r}.")
        if np.shape(self.sparsity) != (2,) or not 0 <= self.sparsity[0] <= self.sparsity[1] <= 1:
            raise VarstarError(f"sparsity must be (low, high) within 0 to 1: {self.sparsity!r}.")
        if self.rho is not None and self.cardinality is not None:
            raise VarstarError("Give rho or cardinality, not both.")
        count = int(count)
        self.mean_ = data.mean(axis=0)
        self.paths_ = sparse_paths(
            data_factor(data - self.mean_),
            count,
            start=self.start,
            band=self.sparsity,
            rho=_each("rho", self.rho, count, least=0),
            cardinality=_each("cardinality", self.cardinality, count, least=1),
        )
        self.components_ = np.array([path.best for path in self.paths_])
        self.rho_ = np.array([path.rho[path.optimum] for path in self.paths_])
        self.sparsity_ = np.array([path.sparsity[path.optimum] for path in self.paths_])
        self.explained_variance_ratio_ = np.array([p.explained[p.optimum] for p in self.paths_])
        self._n_features_out = count
        for number, path in enumerate(self.paths_, 1):
            if caveat := path.caveat(number, self.sparsity):
                warnings.warn(caveat, ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the sparse principal components, (n_samples, n_components)."""
        check_is_fitted(self)
        data = validate_data(self, X, dtype=np.float64, reset=False)
        return (data - self.mean_) @ self.components_.T


def _each(name: str, value: Any, count: int, *, least: float) -> list | None:
    if value is None:
        return None
    if np.shape(value) not in {(), (count,)} or not np.all(np.asarray(value) >= least):
        raise VarstarError(
            f"{name} must be one number or {count}, none below {least}, not {value!r}."
        )
    return np.broadcast_to(value, count).tolist()
