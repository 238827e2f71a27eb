"""PCA and ICA of a sample, using the moments that its collection has stored."""

from dataclasses import dataclass

import numpy as np

from varstar_dash.analysis.checks import require_stars
from varstar_dash.analysis.shapes.options import Options
from varstar_dash.errors import VarstarError
from varstar_dash.science.components import pca
from varstar_dash.science.components.covariance import Covariance
from varstar_dash.science.components.ica import independent_rotation
from varstar_dash.science.folding import Method
from varstar_dash.science.rows import Rows
from varstar_dash.science.threads import serial_blas
from varstar_dash.store.sample import Sample

LEAST_STARS = 3
MOST_SCORES = 30_000_000  # stars × components: 20 components of 1.5 million stars


@dataclass(frozen=True, eq=False)
class Components:
    """`pcs` and `ics` are (n, k) float32, with `ics = pcs @ unmixing.T`."""

    model: pca.Pca
    pcs: np.ndarray
    ics: np.ndarray
    unmixing: np.ndarray
    converged: bool

    def scores(self) -> dict[str, np.ndarray]:
        """Return the columns `pc1`…, then `ic1`…"""
        return {
            f"{kind}{number}": values
            for kind, scores in (("pc", self.pcs), ("ic", self.ics))
            for number, values in enumerate(scores.T, start=1)
        }


def curve_rows(sample: Sample, method: Method) -> Rows:
    """Return the curves of `sample` without copying them."""
    return Rows(sample.collection.matrix(method), sample.rows)


@serial_blas()
def fit_components(sample: Sample, options: Options) -> Components:
    """Fit PCA, then ICA on the whitened leading scores."""
    require_stars(sample, LEAST_STARS, "PCA")
    asked, most = options.components, max(MOST_SCORES // len(sample), pca.MOST_AUTOMATIC)
    if asked and asked > most:
        raise VarstarError(f"At most {most} components can be kept for {len(sample):,} stars.")
    covariance = _covariance(sample, options.method)
    if covariance.variance.sum() < pca.NO_VARIANCE:
        raise VarstarError(
            f"These {len(sample):,} curves are identical, so they have no components: "
            "add other stars to the selection."
        )
    model = pca.principal_components(covariance, asked, standardise=options.standardise)
    count = len(model.vectors)
    if asked and asked > count:
        raise VarstarError(
            f"These {len(sample):,} curves cannot give {asked} components: "
            f"choose at most {count}, or more stars."
        )
    pcs = np.ascontiguousarray(model.scores(curve_rows(sample, options.method)).T)
    spread = np.sqrt(model.eigenvalues[:count])
    white = pcs / spread[:, None].astype(np.float32)
    rotation = independent_rotation(white, seed=options.seed)

    # Every IC has unit variance, so they are ranked by the variance they explain in the curves.
    mixing = (rotation.matrix * spread) @ (model.vectors * model.scale)
    order = np.argsort(-np.linalg.norm(mixing, axis=1), kind="stable")
    turn = (rotation.matrix * pca.signs(mixing)[:, None])[order]
    ics = turn.astype(np.float32) @ white
    return Components(model, pcs.T, ics.T, turn / spread, rotation.converged)


def _covariance(sample: Sample, method: Method) -> Covariance:
    """Read, of each block, the chosen rows or the others, whichever are fewer."""
    collection, rows = sample.collection, curve_rows(sample, method)
    stored, added, dropped = [], [rows.index[:0]], [rows.index[:0]]
    for block in collection.blocks:
        first, last = np.searchsorted(rows.index, (block.start, block.stop))
        chosen, size = rows.index[first:last], len(block)
        moments = collection.moments(method, block) if 2 * len(chosen) > size else None
        if moments is None:
            added.append(chosen)
            continue
        stored.append(moments)
        if len(chosen) < size:
            left = np.ones(size, bool)
            left[chosen - block.start] = False
            dropped.append(block.start + np.flatnonzero(left))
    return Covariance.of(
        Rows(rows.matrix, np.concatenate(added)), stored, Rows(rows.matrix, np.concatenate(dropped))
    )
