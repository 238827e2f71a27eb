"""Measures of the curves' quality, which the tests take on a few stars and a benchmark on all."""

import numpy as np
import pandas as pd

from varstar_dash.science.folding import PHASES, fold
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.shape import FEWEST_POINTS, fit_shape

ECLIPSES = {
    "V-shaped": lambda x: np.clip(1 - np.abs(x), 0, None),
    "round": lambda x: np.sqrt(np.clip(1 - x**2, 0, None)),
    "square": lambda x: 1.0 * (np.abs(x) < 1),
}


def _stars(sample):
    for row, period in sample.column("period").items():
        yield np.random.default_rng(row), sample.collection.photometry(row)["I"], period


def withheld_ratio(sample):
    """The median RMS error of the smooth curve over that of the linear one, in five folds."""
    rms = []
    for rng, points, period in _stars(sample):
        if len(points) < 2 * FEWEST_POINTS:
            continue
        folds, errors = rng.permutation(len(points)) % 5, np.empty((2, len(points)))
        for held in (folds == k for k in range(5)):
            shape = fit_shape(points[~held], period, 0.0)
            phase = fold(points.time[held], period, 0.0)
            linear = np.interp(phase, PHASES, shape.unscale(shape.linear, "linear"), period=1)
            errors[:, held] = points.mag[held] - [shape.model(phase), linear]
        rms.append(np.sqrt((errors**2).mean(axis=1)))
    smooth, linear = np.median(rms, axis=0)
    return smooth / linear


def outlier_shifts(sample):
    """How far each smooth curve moves at most, over its amplitude, for a point 3 mag off it."""
    shifts = []
    for rng, points, period in _stars(sample):
        clean = fit_shape(points, period, 0.0)
        time = rng.uniform(points.time.min(), points.time.max())
        mag = clean.model(fold(time, period, 0.0)) + rng.choice([-3, 3])
        added = np.append([points.time, points.mag, points.err], [[time], [mag], [0.0]], axis=1)
        spoilt = fit_shape(Photometry(*added), period, 0.0)
        shifts.append(np.abs(spoilt.model(PHASES) - clean.model(PHASES)).max() / clean.amplitude)
    return pd.Series(shifts)


def eclipse_depth(profile):
    """The median fitted depth of a unit eclipse 2% wide, in 20 draws of 2,000 points."""
    depths = []
    for rng in map(np.random.default_rng, range(20)):
        time = rng.uniform(0, 1000, 2000)
        mag = ECLIPSES[profile]((time % 1 - 0.5) / 0.01) + rng.normal(0, 0.02, 2000)
        curve = fit_shape(Photometry(time, mag, np.full(2000, 0.02)), 1.0, 0.0).model(PHASES)
        depths.append(curve.max() - np.median(curve))
    return np.median(depths)


def fourier_differences(ogle, real_data):
    """The absolute differences from OGLE's own values for the fundamental-mode Cepheids."""
    names = ["amplitude", "r21", "phi21", "r31", "phi31"]
    path = real_data / "ogle/ogle4/OCVS/lmc/cep/cepF.dat"
    listed = pd.read_csv(path, sep=r"\s+", header=None, index_col=0, na_values="-").iloc[:, 5:]
    ours = ogle.select(classes=["FU"]).stars.set_index("id")[names]
    difference = ours - listed.set_axis(names, axis=1).loc[ours.index]
    return ((difference + np.pi) % (2 * np.pi) - np.pi).abs()
