"""PCA, ICA and K-means of the light curves of a sample."""

from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from varstar_dash.analysis.checks import require_stars
from varstar_dash.analysis.shapes import clusters, membership
from varstar_dash.analysis.shapes.components import LEAST_STARS, Components, fit_components
from varstar_dash.analysis.shapes.options import Options
from varstar_dash.errors import VarstarError
from varstar_dash.science.clusters.distortion import Distortion
from varstar_dash.science.components.pca import MOST_AUTOMATIC, VARIANCE_SHARE
from varstar_dash.science.threads import serial_blas
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted

__all__ = ["Analysis", "Options", "analyse"]

_LEADING = ("id", "galaxy", "class", "period")
_TRAILING = (
    *("r21", "phi21", "r31", "phi31", "amplitude"),
    *("r21_err", "phi21_err", "r31_err", "phi31_err", "amplitude_err"),
    *("subtype", "field", "epoch", "i_mag", "v_mag", "ra", "dec", "points"),
)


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
        """One row a star: scores, cluster (from 1), Fourier parameters and catalogue values."""
        return self.table_of(slice(None))

    def table_of(self, positions: np.ndarray | list[int] | slice) -> pd.DataFrame:
        """Return `table.iloc[positions]` without making the rest."""
        which = np.arange(len(self.sample))[positions]
        stars, rows = self.sample.collection.stars, self.sample.rows[which]
        columns = {
            **{name: stars[name].array.take(rows) for name in _LEADING},
            **{name: values[which] for name, values in self._results().items()},
            **{name: stars[name].array.take(rows) for name in _TRAILING},
        }
        return pd.DataFrame(columns, index=stars.index[rows], copy=False)

    def column(self, name: str) -> pd.Series:
        """Return one column of `table`, or of `sample.stars`, without making the rest."""
        results = self._results()
        if name in results:
            return pd.Series(results[name], self.sample.rows, name=name, copy=True)
        if name not in self.sample.collection.stars:
            raise VarstarError(f"This analysis has no column {name!r}.")
        return self.sample.column(name)

    def _results(self) -> dict[str, np.ndarray]:
        return {
            **{f"pc{number}": values for number, values in enumerate(self.pcs.T, start=1)},
            **{f"ic{number}": values for number, values in enumerate(self.ics.T, start=1)},
            "cluster": self.labels + 1,
        }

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
        return clusters.mean_curves(self.sample, self.options, self.labels)

    def distortion(self) -> Distortion:
        """Return K = 1…10, the distortion at each, and the K that the recipe suggests."""
        return clusters.distortion(self.sample, self.options, self._fit)

    def parameters(self) -> dict[str, Any]:
        """Return what identifies this analysis, for the header of an export."""
        collection, blocks = self.sample.collection, self.sample.collection.blocks
        edges = np.searchsorted(self.sample.rows, [(block.start, block.stop) for block in blocks])
        present = [
            block for block, (first, last) in zip(blocks, edges, strict=True) if last > first
        ]
        periods = self.sample.column("period")
        return {
            **collection.manifest.identity(),
            "stars": len(self.sample),
            "galaxies": list(dict.fromkeys(block.galaxy for block in present)),
            "classes": list(self.crosstab.index),
            "shortest_period": float(periods.min()),
            "longest_period": float(periods.max()),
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
def analyse(sample: Sample, **choices: Any) -> Analysis:
    """Fit PCA, ICA and clusters to `sample`. Computes every time, and always the same.

    The keywords are those of `Options`: `method`, `components`, `clusters`, `seed`, `standardise`,
    `cluster_on`, `recipe` and `features`.
    """
    if not isinstance(sample, Sample):
        raise VarstarError("analyse takes a sample of light curves: pass collection.select(…).")
    options = Options(**choices)
    require_stars(sample, LEAST_STARS, "PCA")
    if options.clusters > len(sample):
        raise VarstarError(
            f"{len(sample)} stars cannot form {options.clusters} clusters: "
            f"choose at most {len(sample)} clusters, or more stars."
        )
    fit = fit_components(sample, options)
    partition, notes = clusters.find_clusters(sample, options, fit)
    return Analysis(
        sample, options, partition.labels, partition.inertia, (*_fit_notes(fit), *notes), fit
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
