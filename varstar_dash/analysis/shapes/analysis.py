"""PCA, ICA and K-means of the light curves of a sample."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from varstar_dash.analysis.cepheids.luminosity import Moduli
from varstar_dash.analysis.checks import require_stars
from varstar_dash.analysis.columns.fit_values import FitColumns
from varstar_dash.analysis.shapes import membership
from varstar_dash.analysis.shapes.clusters import distortion, find_clusters, mean_curves
from varstar_dash.analysis.shapes.components import LEAST_STARS, Components, fit_components
from varstar_dash.analysis.shapes.features import spelt_features
from varstar_dash.analysis.shapes.options import Options, Recipe, Scores
from varstar_dash.errors import VarstarError
from varstar_dash.science.clusters.distortion import Distortion
from varstar_dash.science.components.pca import MOST_AUTOMATIC, VARIANCE_SHARE
from varstar_dash.science.folding import Method
from varstar_dash.science.threads import serial_blas
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted

_BEFORE_SCORES = 4  # of the standard columns in a table


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """The fit of n stars with k components. Arrays follow the order of `sample.stars`.

    As `pcs[:, 0]` is PC1, so `labels == 0` is cluster 1, the largest.
    """

    sample: Sample
    options: Options
    labels: np.ndarray
    inertia: float
    notes: tuple[str, ...]
    _fit: Components

    @property
    def components(self) -> int:
        """k."""
        return self.pcs.shape[1]

    @property
    def eigenvalues(self) -> np.ndarray:
        """The ten largest, or k if that is more."""
        return self._fit.model.eigenvalues

    @property
    def explained(self) -> np.ndarray:
        """Each of `eigenvalues` as a fraction of the total variance."""
        return self.eigenvalues / self._fit.model.total

    @property
    def mean(self) -> np.ndarray:
        """The mean curve (1000,)."""
        return self._fit.model.mean

    @property
    def eigencurves(self) -> np.ndarray:
        """(k, 1000): a curve is about `mean + pcs @ eigencurves`."""
        return self._fit.model.vectors * self._fit.model.scale

    @property
    def mixing(self) -> np.ndarray:
        """(k, 1000): the same curve is `mean + ics @ mixing`."""
        return np.linalg.solve(self._fit.unmixing.T, self.eigencurves)

    @property
    def pcs(self) -> np.ndarray:
        """(n, k), with the eigenvalues as variances."""
        return self._fit.pcs

    @property
    def ics(self) -> np.ndarray:
        """(n, k), of unit variance, ordered by the variance they explain in the curves."""
        return self._fit.ics

    @property
    def converged(self) -> bool:
        """Whether ICA did."""
        return self._fit.converged

    @cached_property
    def crosstab(self) -> pd.DataFrame:
        """The number of stars of each class (rows) in each cluster (columns)."""
        return membership.class_by_cluster(self.sample, self.labels)

    @cached_property
    def ari(self) -> float:
        """Adjusted Rand index against the groups: RR Lyrae, Cepheids, binaries and Miras."""
        return membership.agreement(self.crosstab, groups=True)

    @cached_property
    def ari_classes(self) -> float:
        """The same against the classes, which is the one to read within a single group."""
        return membership.agreement(self.crosstab, groups=False)

    @cached_property
    def cluster_names(self) -> list[str]:
        """Each cluster's number and main classes; index it with `labels`."""
        return membership.cluster_names(self.sample, self.labels, self.crosstab)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a star: scores, cluster (from 1), the standard columns, then all others."""
        return self.table_of(slice(None))

    def table_of(
        self, positions: np.ndarray | list[int] | slice, *, moduli: Moduli | None = None
    ) -> pd.DataFrame:
        """Return `table.iloc[positions]` without making the rest."""
        which = np.arange(len(self.sample))[positions]
        columns, rows = self.sample.collection.columns, self.sample.rows[which]

        def cells(name: str) -> Any:
            try:
                return self.column(name, moduli=moduli, at=which).array
            except VarstarError:  # a formula with a component that this fit lacks has no value
                return np.full(len(which), np.nan)

        placed = sorted((c for c in columns.values() if c.place), key=lambda c: c.place)
        names = [column.name for column in placed]
        names[_BEFORE_SCORES:_BEFORE_SCORES] = self._scores()
        table = {name: cells(name) for name in (*names, *columns.extra)}
        return pd.DataFrame(table, index=rows, copy=False)

    def column(
        self, name: str, *, moduli: Moduli | None = None, at: np.ndarray | None = None
    ) -> pd.Series:
        """Return any one column, or an expression of columns, for all stars or those `at`."""
        columns = self.sample.collection.columns
        if not columns.follows_fit(name):
            return columns.read(name, self.sample.index if at is None else self.sample.rows[at])
        values = FitColumns(self.sample, self._scores(), moduli).read(name)
        return values.copy() if at is None else values.iloc[at]

    def _scores(self) -> dict[str, np.ndarray]:
        return self._fit.scores() | {"cluster": self.labels + 1}

    def project(self, curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the PC and IC scores (…, k) of any `curves` (…, 1000)."""
        model, curves = self._fit.model, np.asarray(curves)
        if curves.shape[-1:] != self.mean.shape:
            raise VarstarError(f"Curves need {len(self.mean)} phases, not shape {curves.shape}.")
        pcs = (curves - model.mean) / model.scale @ model.vectors.T
        return pcs, pcs @ self._fit.unmixing.T

    def reconstruct(self, curve: np.ndarray) -> np.ndarray:
        """Return what the k components keep of `curve` (…, 1000). PCs and ICs keep the same."""
        return self.mean + self.project(curve)[0] @ self.eigencurves

    def cluster_curves(self) -> np.ndarray:
        """Return each cluster's mean curve (K, 1000); for `groups`, smooth and minimum first."""
        return mean_curves(self.sample, self.options, self.labels)

    def distortion(self) -> Distortion:
        """Return K = 1…10, the distortion at each, and the K that the recipe suggests."""
        return distortion(self.sample, self.options, self._fit)

    def parameters(self) -> dict[str, Any]:
        """Return what identifies this analysis, for the header of an export."""
        return {
            **self.sample.parameters(),
            **asdict(self.options),
            "components": self.components,
            "clusters": len(self.crosstab.columns),
            "features": list(self.options.features) if self.options.recipe == "paper" else [],
            "ica_converged": self.converged,
        }

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the tables, which are quicker to make again than to store."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        kept = self.explained[: self.components].sum()
        stars = counted(len(self.sample), "star", simulated=self.sample.collection.simulated)
        return (
            f"<Analysis of {stars}: {self.components} components ({kept:.1%}), "
            f"{self.labels.max() + 1} clusters>"
        )


@serial_blas()
def analyse(
    sample: Sample,
    *,
    method: Method = Options.method,
    components: int | None = None,
    clusters: int = Options.clusters,
    seed: int = Options.seed,
    standardise: bool = Options.standardise,
    cluster_on: Scores = Options.cluster_on,
    recipe: Recipe = Options.recipe,
    features: str | Sequence[str] | None = None,
) -> Analysis:
    """Fit PCA, ICA and clusters to `sample`. Computes every time, and always the same.

    `Options` describes the keywords.
    """
    if not isinstance(sample, Sample):
        raise VarstarError("analyse takes a sample of light curves: pass collection.select(…).")
    options = Options(
        method=method,
        components=components,
        clusters=clusters,
        seed=seed,
        standardise=standardise,
        cluster_on=cluster_on,
        recipe=recipe,
        features=spelt_features(
            sample, [features] if isinstance(features, str) else features or ()
        ),
    )
    require_stars(sample, LEAST_STARS, "PCA")
    if options.clusters > len(sample):
        raise VarstarError(
            f"{len(sample)} stars cannot form {options.clusters} clusters: "
            f"choose at most {len(sample)} clusters, or more stars."
        )
    fit = fit_components(sample, options)
    partition, notes = find_clusters(sample, options, fit)
    return Analysis(
        sample,
        options,
        partition.labels,
        partition.inertia,
        (*sample.notes, *_fit_notes(fit), *notes),
        fit,
    )


def _fit_notes(fit: Components) -> list[str]:
    notes = []
    if fit.model.rule == "eigenvalues":
        count = fit.pcs.shape[1]
        share = fit.model.eigenvalues[:count].sum() / fit.model.total
        notes.append(
            f"{MOST_AUTOMATIC} components do not reach {VARIANCE_SHARE:.0%} of the variance, so "
            f"those with an eigenvalue of at least 1 were kept (3 to {MOST_AUTOMATIC}): "
            f"{count}, holding {share:.0%}."
        )
    if not fit.converged:
        notes.append("ICA did not converge, so do not rely on the ICs: try fewer components.")
    return notes
