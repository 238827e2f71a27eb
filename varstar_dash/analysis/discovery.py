"""Look-alikes, odd curves and doubtful labels, all by the smooth curve whatever its epoch.

Each function returns the best first, indexed by the star's row in the collection.
"""

from numbers import Integral

import numpy as np
import pandas as pd

from varstar_dash.analysis.checks import require_stars, whole_number
from varstar_dash.analysis.shapes.components import curve_rows
from varstar_dash.analysis.shapes.features import feature
from varstar_dash.analysis.shapes.membership import class_codes
from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import PIXELS
from varstar_dash.science.similarity.oddness import largest, most_isolated, strangers
from varstar_dash.science.similarity.signature import HARMONICS, harmonics, turn_to_minimum
from varstar_dash.science.threads import serial_blas
from varstar_dash.store.collection import Collection
from varstar_dash.store.sample import Sample

MOST_LISTED = 1000
_AT_ONCE = 100_000  # stars whose signatures `nearest` holds
_PER_DEX = {"log_period": 0.2, "amplitude": 0.1}  # the difference of shape that a dex counts as


@serial_blas()
def nearest(sample: Sample, star: int | str | np.ndarray, count: int = 12) -> pd.DataFrame:
    """Return the stars of `sample` whose curves are most like that of `star`.

    `star` is a row or an id in the collection, or a curve (1000,) scaled to [0, 1]. The `score` is
    the RMS difference as a fraction of the amplitude.
    """
    count = _checked(count)
    require_stars(sample, 0, "a search for like curves")
    if isinstance(star, str):
        star = sample.collection.find(star)
    if isinstance(star, Integral):
        row = whole_number(star, 0, len(sample.collection) - 1, "A star's row")
        curve, sample = sample.collection.matrix("smooth")[row], sample.subset(sample.rows != row)
    else:
        curve = np.asarray(star, np.float32)
    if curve.shape != (PIXELS,) or not np.isfinite(curve).all():
        raise VarstarError(f"Give a star's id or row, or a curve of {PIXELS} finite values.")
    if len(sample) == 0:
        raise VarstarError("This selection has no other star to compare with: widen it.")
    target = harmonics(curve[None])
    turn_to_minimum(target, curve[None].argmax(axis=1))
    distances = np.empty(len(sample), np.float32)
    for start in range(0, len(sample), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        differences = signatures(Sample(sample.collection, sample.rows[part])) - target
        distances[part] = np.sqrt(np.vecdot(differences, differences))
    best = largest(-distances, count)
    return _listing(sample.collection, sample.rows[best], score=distances[best])


@serial_blas()
def oddest(sample: Sample, count: int = 50) -> pd.DataFrame:
    """Return the stars whose curves are least like any other in `sample`, noise allowed for.

    The `score` is how far the distance to the five nearest shapes exceeds the curve's own error,
    in units of that error. Below about 1, noise may be all there is to it.
    """
    count = _checked(count)
    require_stars(sample, 3, "a search for odd curves")
    errors = sample.column("smooth_error").to_numpy()
    best, scores = most_isolated(signatures(sample), errors, count)
    return _listing(sample.collection, sample.rows[best], score=scores)


@serial_blas()
def misfits(sample: Sample, count: int = 50) -> pd.DataFrame:
    """Return the stars of `sample` whose neighbours in the whole collection are of another class.

    Neighbours are near in shape, period and amplitude. `share` of the ten nearest, at least half,
    are `neighbours_class`, and the star's own class is `score` times further away than they are.
    """
    count = _checked(count)
    require_stars(sample, 0, "a search for misfits")
    everyone = sample.collection.select()
    codes, names = class_codes(everyone)
    sizes = np.bincount(codes, minlength=len(names)) * (names != UNKNOWN)
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        raise VarstarError(
            f"Comparing classes needs at least two, and {sample.collection.name!r} has "
            f"{len(present)}: import a catalogue with more."
        )
    classes = [np.flatnonzero(codes == code) for code in present]
    judged = sample.rows[sizes[codes[sample.rows]] > 1]  # the one star of a class defines it
    errors = everyone.column("smooth_error").to_numpy()
    rows, ratio, rival, share = strangers(misfit_space(everyone), classes, errors, judged)
    best = largest(ratio, count)
    return _listing(
        sample.collection,
        rows[best],
        score=ratio[best],
        neighbours_class=names[present[rival[best]]],
        share=share[best],
    )


def signatures(sample: Sample, *, spare: int = 0) -> np.ndarray:
    """Return (n, 32) numbers a star, whose distances are RMS differences between aligned curves.

    `spare` more columns are left to fill, which saves copying the largest thing held.
    """
    points = np.empty((len(sample), 2 * HARMONICS + spare), np.float32)
    coefficients = curve_rows(sample, "smooth").map(harmonics, out=points[:, : 2 * HARMONICS])
    turn_to_minimum(coefficients, sample.column("shift").to_numpy())
    return points


def misfit_space(sample: Sample) -> np.ndarray:
    """Return `signatures` with weighted log P and log amplitude as two more columns."""
    points = signatures(sample, spare=len(_PER_DEX))
    for place, (name, weight) in enumerate(_PER_DEX.items(), start=-len(_PER_DEX)):
        points[:, place] = weight * feature(sample, name)
    return points


def _checked(count: int) -> int:
    return whole_number(count, 1, MOST_LISTED, "The number of stars to list")


def _listing(collection: Collection, rows: np.ndarray, **columns: np.ndarray) -> pd.DataFrame:
    return collection.stars[["id", "galaxy", "class", "period"]].take(rows).assign(**columns)
