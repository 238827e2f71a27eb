"""The true light curves of simulated stars. Arrays are (stars, points), in float32 for speed."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.resources import data_table

Curves = Callable[[NDArray], NDArray]
"""From phases to magnitudes, in any unit and with any zero."""

_GRID = np.arange(128, dtype=np.float32) / 128
_TURN = np.float32(2 * np.pi)
_QUIRK = {"Mira": 0.08, "T2": 0.04}  # star-to-star scatter of the second harmonic


def variation(stars: pd.DataFrame, time: NDArray, rng: np.random.Generator) -> NDArray[np.float32]:
    """Return each star's I magnitude about its intensity mean, at each `time` (points,).

    The stars are of one class. Phase 0 is maximum light, or the primary minimum of a binary.
    """
    name = stars["class"].iloc[0]
    curves = _binaries(stars, rng) if name == "EB" else _pulsators(stars, name, rng)
    coarse = curves(_GRID)
    scale = _column(stars["amplitude"]) / np.ptp(coarse, axis=1, keepdims=True)
    mean = -2.5 * np.log10(np.mean(10 ** (-0.4 * scale * coarse), axis=1, keepdims=True))
    cycles = (time - stars[["epoch"]].to_numpy()) / stars[["period"]].to_numpy()
    phase = (cycles - np.floor(cycles)).astype(np.float32)

    def wave(shortest: float, longest: float) -> NDArray:
        """A sinusoid for each star, with a period between those numbers of cycles."""
        length, start = rng.uniform(shortest, longest, (len(stars), 1)), rng.random((len(stars), 1))
        return np.sin(_TURN * (cycles / length + start).astype(np.float32))

    if name == "RRab":  # the Blazhko effect, in a fifth of them
        depth = _column((rng.random(len(stars)) < 0.2) * rng.uniform(0.05, 0.3, len(stars)))
        modulation = depth * wave(30, 300)
        return (scale * curves(phase + 0.08 * modulation) - mean) * (1 + modulation)
    if name == "Mira":  # no two cycles are alike
        drift = _column(stars["amplitude"] * rng.uniform(0.04, 0.35, len(stars)))
        mag = scale * curves(phase + 0.025 * wave(3, 9)) - mean
        return mag * (1 + 0.12 * wave(1.7, 4)) + drift * wave(4, 14)
    mag = scale * curves(phase) - mean
    if name == "T2":  # RV Tau stars have deep and shallow minima by turns, irregularly
        mag *= 1 + 0.25 * _column(stars["subtype"] == "RVTau") * (wave(2, 2) + wave(3, 20) / 2)
    return mag


def _pulsators(stars: pd.DataFrame, name: str, rng: np.random.Generator) -> Curves:
    """Fourier series, varied about the median of real stars of the same period."""
    log_periods, medians = _templates()[name]
    period = stars["shape_period"].to_numpy()
    terms = np.array([np.interp(period, log_periods, term) for term in medians])
    # A weaker pulsation is more nearly a sinusoid.
    skew = stars["vigour"].to_numpy() ** 0.4 * rng.lognormal(0, 0.04, len(stars))
    twist = np.exp(1j * rng.normal(0, 0.06, len(stars)))
    terms = terms * (skew.clip(max=1.1) * twist) ** np.arange(1, len(terms) + 1)[:, None]
    terms[0] += _QUIRK.get(name, 0.012) * ([1, 1j] @ rng.standard_normal((2, len(stars))))
    terms = terms.astype(np.complex64)[:, :, None]

    def series(phase: NDArray) -> NDArray:
        turn = np.cos(_TURN * phase) + 1j * np.sin(_TURN * phase)
        total = terms[-1] * turn
        for term in (*terms[-2::-1], 1):  # Horner's rule; the first harmonic is the unit
            total += term
            total *= turn
        return total.real

    rough = _GRID[series(_GRID).argmin(axis=1), None] + (_GRID[::8] - 0.5) / 64
    maximum = np.take_along_axis(rough, series(rough).argmin(axis=1, keepdims=True), axis=1)
    return lambda phase: series(phase + maximum)


@cache
def _templates() -> dict[str, tuple[NDArray, NDArray]]:
    """For each class, log P (steps,) and R_k1 exp(i φ_k1) (harmonics from the second, steps)."""
    return {
        name: (
            rows["log_period"].to_numpy(),
            (
                rows.filter(regex=r"^r\d").to_numpy()
                * np.exp(1j * rows.filter(like="phi").to_numpy())
            ).T,
        )
        for name, rows in data_table("demo/shapes.csv").groupby("class")
    }


def _binaries(stars: pd.DataFrame, rng: np.random.Generator) -> Curves:
    """Two uniform discs that eclipse each other, distorted by tides when they are close."""
    contact = _column(stars["subtype"] == "C") > 0

    def uniform(low: float, high: float) -> NDArray:
        return _column(rng.uniform(low, high, len(stars)))

    # Radii are in units of the separation. Long periods belong to giants, so they fall slowly.
    radii = (0.72 * _column(stars["period"]) ** -0.3 * uniform(0.35, 1.3)).clip(0.08, 0.7)
    radii = np.where(contact, 0.76, radii)
    hot = radii / (1 + uniform(0.6, 1.3))
    cool = radii - hot
    impact = radii * uniform(0, 0.6)
    brightness = np.where(contact, uniform(0.88, 1), 1 - 0.9 * uniform(0, 1) ** 1.5)
    tides = np.where(contact, 0.13, 0.22 * radii**3)
    secondary = 0.5 + (radii < 0.3) * (uniform(0, 1) < 0.4) * uniform(-0.15, 0.15)
    total = hot**2 + brightness * cool**2

    def curves(phase: NDArray) -> NDArray:
        primary = np.abs(phase - 0.5) > 0.25
        sine = np.sin(_TURN * np.where(primary, phase, phase - secondary)) ** 2
        hidden = _overlap(np.sqrt(sine + impact**2 * (1 - sine)), hot, cool)
        flux = 1 - hidden * np.where(primary, 1, brightness) / total
        return -np.log(flux * (1 - tides * np.cos(2 * _TURN * phase)))

    return curves


def _overlap(distance: NDArray, first: NDArray, second: NDArray) -> NDArray:
    """The area, over π, that two circles of those radii share."""
    distance = np.maximum(distance, 1e-4)
    area = np.zeros_like(distance)
    for own, other in ((first, second), (second, first)):
        angle = np.arccos(((distance**2 + own**2 - other**2) / (2 * distance * own)).clip(-1, 1))
        area += own**2 * (angle - np.sin(2 * angle) / 2)
    return area / np.pi


def _column(values: pd.Series | NDArray) -> NDArray[np.float32]:
    return np.asarray(values, dtype=np.float32)[:, None]
