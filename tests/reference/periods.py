"""Slow, obvious versions of the period search's pieces, and stars to try it on."""

import numpy as np

from varstar_dash.science.photometry import Photometry


def harmonic_sum(power, terms):
    """At index i, the power at k/terms of that frequency, summed over k."""
    index = np.arange(len(power))
    return sum(power[np.floor(index * k / terms + 0.5).astype(int)] for k in range(1, terms + 1))


def unexplained_share(series, frequency, harmonics):
    angle = 2 * np.pi * frequency * np.outer(series.time, np.arange(1, harmonics + 1))
    root = np.sqrt(series.weight)
    design = np.c_[np.ones(len(series)), np.cos(angle), np.sin(angle)] * root[:, None]
    return np.linalg.lstsq(design, series.value * root)[1][0] / np.sum((series.value * root) ** 2)


def wandering_log_likelihood(series, walk, values):
    """With the dense covariance of white noise plus a random walk, and a free mean and scale."""
    elapsed = (series.time - series.time[0]) * len(series) / series.span
    covariance = np.diag(1 / series.weight) + walk * np.minimum.outer(elapsed, elapsed)
    inverse = np.linalg.inv(covariance)
    centred = values - inverse.sum(axis=0) @ values / inverse.sum()
    log_det = np.linalg.slogdet(covariance * series.weight)[1] + np.log(inverse.sum())
    return -0.5 * ((len(values) - 1) * np.log(centred @ inverse @ centred) + log_det)


def nights(rng, count=300, span=1500):
    """Times as a survey on the ground takes them: at night, in seasons."""
    days = rng.choice(np.flatnonzero(np.arange(span) % 365 < 240), count)
    return np.sort(days + rng.uniform(0, 0.3, count))


def sawtooth(cycles):
    return sum(-0.25 / k**1.3 * np.sin(2 * np.pi * k * cycles) for k in range(1, 6))


def sinusoid(cycles):
    return 0.1 * np.sin(2 * np.pi * cycles)


def eclipses(primary, secondary, *, width=0.015, at=0.5):
    def dip(cycles):
        return np.exp(-0.5 * (((cycles + 0.5) % 1 - 0.5) / width) ** 2)

    return lambda cycles: primary * dip(cycles) + secondary * dip(cycles - at)


def observe(rng, form, period, time=None, noise=0.02):
    time = nights(rng) if time is None else time
    mag = 15 + form(time / period + 0.3) + rng.normal(0, noise, len(time))
    return Photometry(time, mag, np.full(len(time), noise))
