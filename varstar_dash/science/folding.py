"""Phases, and the grid on which every curve is sampled."""

from typing import Literal

import numpy as np

Method = Literal["linear", "smooth"]
METHODS: tuple[Method, ...] = ("linear", "smooth")

PIXELS = 1000
PHASES = np.arange(PIXELS) / PIXELS
PHASES.flags.writeable = False


def fold(time: np.ndarray, period: float | np.ndarray, epoch: float | np.ndarray) -> np.ndarray:
    """Return the phase in [0, 1) of each time, before the epoch too. All three are in days."""
    cycles = (np.asarray(time, dtype=np.float64) - epoch) / period
    phase = cycles - np.floor(cycles)
    return phase * (phase < 1)  # a time just before an epoch rounds up to 1


def align(curves: np.ndarray, shifts: np.ndarray | int) -> np.ndarray:
    """Rotate each curve so that its pixel `shift` comes first.

    With the stored shifts this puts minimum light at phase 0, a rule that needs no label.
    `curves` is (n, 1000) with (n,) shifts, or (1000,) with one.
    """
    if curves.ndim == 1:
        return np.roll(curves, -int(shifts))
    pixels = curves.shape[1]
    aligned = np.empty(curves.shape, curves.dtype)
    for target, curve, shift in zip(
        aligned, np.asarray(curves), np.asarray(shifts).tolist(), strict=True
    ):
        target[: pixels - shift] = curve[shift:]
        target[pixels - shift :] = curve[:shift]
    return aligned
