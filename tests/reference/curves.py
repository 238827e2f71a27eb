"""Slow, obvious versions of the curve fits."""

import numpy as np
from scipy.interpolate import BSpline

GRID = np.arange(1000) / 1000


def linear_curve(time, mag, period, epoch):
    phase = np.round((time - epoch) / period % 1, 10) % 1
    distinct = np.unique(phase)
    curve = np.interp(GRID, distinct, [mag[phase == at].mean() for at in distinct], period=1)
    return (curve - curve.min()) / np.ptp(curve)


def basis(phase, knots):
    """The dense design matrix of a periodic quadratic spline."""
    open_ended = BSpline.design_matrix(phase, np.arange(-2, knots + 3) / knots, 2).toarray()
    open_ended[:, :2] += open_ended[:, knots:]
    return open_ended[:, :knots]


def penalised_fit(phase, mag, weights, stiffness, tension):
    """Return the coefficients, their covariance and the degrees of freedom."""
    design, one = basis(phase, len(stiffness)), np.eye(len(stiffness))
    bend = one - 2 * np.roll(one, 1, axis=1) + np.roll(one, 2, axis=1)
    pull = one - np.roll(one, 2, axis=1)
    normal = design.T * weights @ design
    penalty = bend.T * stiffness @ bend + pull.T * (stiffness * tension) @ pull
    covariance = np.linalg.inv(normal + penalty)
    return covariance @ (design.T * weights @ mag), covariance, np.trace(covariance @ normal)


def fourier_parameters(phase, mag, weights, harmonics):
    """Return R21, φ21, R31 and φ31."""
    angles = 2 * np.pi * np.outer(phase, np.arange(1, harmonics + 1))
    design = np.column_stack([np.cos(angles), np.sin(angles), np.ones(len(phase))])
    terms = np.linalg.lstsq(design * np.sqrt(weights)[:, None], mag * np.sqrt(weights))[0]
    cosine, sine = terms[:harmonics], terms[harmonics:-1]
    size, angle = np.hypot(cosine, sine), np.arctan2(-sine, cosine)
    return [
        value
        for k in (2, 3)
        for value in (size[k - 1] / size[0], (angle[k - 1] - k * angle[0]) % (2 * np.pi))
    ]
