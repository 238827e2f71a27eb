"""Putting paired stars on an equal footing, so that only their shapes can differ.

A stored curve will not do. Noise and sampling decide how far it is smoothed, and both its scaling
to [0, 1] and a measured epoch follow its extremes, which noise pushes one way.
"""

from collections.abc import Sequence

import numpy as np

from varstar_dash.science.comparison.observed import HARMONICS, Observed, refitted
from varstar_dash.science.folding import PHASES

COMPARED_PHASES = PHASES[::10]

_ORDERS = np.arange(1, HARMONICS + 1)
_POINTS_A_HARMONIC = 10
_FEWEST_HARMONICS = 3
_ROUNDS = 4
_TRIAL_SHIFTS = PHASES[::5]
_ALIGNING_WEIGHTS = 1 / (1 + (_ORDERS / 3) ** 2)
"""Aligned on its highest harmonics, a star's noise would take on the template's detail."""
_LEAST_LIKENESS = 0.25
"""A star quite unlike the template is scaled as if its cosine with it were this."""


def comparable_curves(
    stars: Sequence[Observed], rng: np.random.Generator, *, eclipsing: bool = False
) -> np.ndarray:
    """Return (pairs, 2, 100) curves at `COMPARED_PHASES`, for `stars` listed pair after pair.

    Their mean runs from 0 (brightest) to 1, and has maximum light at phase 0, or minimum light if
    `eclipsing`. A pair keeps the harmonics that the points of both its stars can measure.
    """
    counts = np.array([len(star.points) for star in stars])
    fewer = counts.reshape(-1, 2).min(axis=1).repeat(2)
    harmonics = np.array([star.harmonics() for star in _thinned(stars, counts, fewer, rng)])
    harmonics *= np.maximum(fewer // _POINTS_A_HARMONIC, _FEWEST_HARMONICS)[:, None] >= _ORDERS
    harmonics = _registered(harmonics)
    mean = _curves(harmonics.mean(axis=0), PHASES)
    origin = PHASES[mean.argmax() if eclipsing else mean.argmin()]
    curves = (_curves(harmonics, origin + COMPARED_PHASES) - mean.min()) / np.ptp(mean)
    return curves.reshape(-1, 2, len(COMPARED_PHASES))


def _thinned(
    stars: Sequence[Observed], counts: np.ndarray, fewer: np.ndarray, rng: np.random.Generator
) -> list[Observed]:
    """Leave a sparse star's partner as few points, for no fit restores an eclipse never seen."""
    sparse = fewer < _POINTS_A_HARMONIC * HARMONICS
    richer = np.flatnonzero(sparse & (counts > 1.2 * fewer)).tolist()
    points = [stars[at].points[np.sort(rng.permutation(counts[at])[: fewer[at]])] for at in richer]
    thinned = dict(zip(richer, refitted([stars[at] for at in richer], points), strict=True))
    return [thinned.get(at, star) for at, star in enumerate(stars)]


def _registered(harmonics: np.ndarray) -> np.ndarray:
    """Shift and scale each star to fit the mean shape of all, whatever its epoch was.

    Both are fitted to the whole curve, so that noise moves them either way alike.
    """
    unit = harmonics / np.linalg.norm(harmonics, axis=1, keepdims=True)
    template = np.ones(HARMONICS, complex)  # a spike, which finds minimum light
    for _ in range(_ROUNDS):
        unit = _shifted_onto(template * _ALIGNING_WEIGHTS, unit)
        template = unit.mean(axis=0)
    likeness = (unit @ template.conj()).real / np.linalg.norm(template)
    return unit / np.maximum(likeness, _LEAST_LIKENESS)[:, None]


def _shifted_onto(template: np.ndarray, harmonics: np.ndarray) -> np.ndarray:
    """Find the peak of each cross-correlation on a grid, then by a step of Newton's method."""
    cross = harmonics * template.conj()
    angle = 2 * np.pi * _TRIAL_SHIFTS[_curves(cross, _TRIAL_SHIFTS).argmax(axis=1)]
    cross *= np.exp(1j * np.outer(angle, _ORDERS))
    step = 2 * np.pi * _TRIAL_SHIFTS[1]
    angle -= np.clip(cross.imag @ _ORDERS / (cross.real @ _ORDERS**2), -step, step)
    return harmonics * np.exp(1j * np.outer(angle, _ORDERS))


def _curves(harmonics: np.ndarray, phases: np.ndarray) -> np.ndarray:
    return (harmonics @ np.exp(2j * np.pi * np.outer(_ORDERS, phases))).real
