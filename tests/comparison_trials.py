"""Random splits of real stars, one half of which is made worse. The benchmark runs many."""

from dataclasses import replace
from itertools import compress

import numpy as np

from varstar_dash.science.comparison.difference import FEWEST_PAIRS, paired_difference
from varstar_dash.science.comparison.footing import comparable_curves
from varstar_dash.science.comparison.observed import refitted
from varstar_dash.science.comparison.pairs import pair_stars
from varstar_dash.science.photometry import Photometry


def observed_again(stars, rng, *, noise=0.0, points=None, ripple=0.0):
    """Refit with `noise` mag more, at most so many `points`, and a real change of shape.

    The change is a third harmonic of `ripple` times the amplitude, from the first harmonic's crest.
    """

    def again(star):
        kept = star.points[np.sort(rng.permutation(len(star.points))[:points])]
        angle = 2 * np.pi * (kept.time - star.epoch) / star.period
        angle += np.angle(np.fft.rfft(star.smooth)[1])
        change = ripple * star.amplitude * np.cos(3 * angle) + rng.normal(0, noise, len(kept))
        err = None if kept.err is None else np.hypot(kept.err, noise)
        return Photometry(kept.time, kept.mag + change, err)

    return list(refitted(stars, [again(star) for star in stars]))


def other_epochs(stars, rng):
    """Move phase 0 to minimum light."""
    return [
        replace(star, epoch=star.epoch + star.period * at / 1000, smooth=np.roll(star.smooth, -at))
        for star in stars
        for at in [star.smooth.argmax()]
    ]


def paired_p_value(first, second, rng):
    """The steps of `vd.compare`, on stars that are in no collection."""
    stars = first + second
    log_period = np.log10([star.period for star in stars])
    pairs, _ = pair_stars(log_period, np.zeros(len(stars)), np.arange(len(stars)) < len(first), rng)
    if len(pairs) < FEWEST_PAIRS:
        return np.nan
    curves = comparable_curves([stars[at] for at in pairs.ravel()], rng)
    return paired_difference(curves[:, 0] - curves[:, 1], rng).p_value


def plain_p_value(first, second, rng):
    """Shuffle the labels, and compare the squared distance between the mean smooth curves."""
    curves = np.array([star.smooth[::10] for star in first + second])
    weights = np.repeat([1 / len(first), -1 / len(second)], [len(first), len(second)])
    shuffled = np.vstack([weights, rng.permuted(np.tile(weights, (199, 1)), axis=1)])
    distances = ((shuffled @ curves) ** 2).sum(axis=1)
    return np.mean(distances >= distances[0])


def rejections(stars, splits, tests=(paired_p_value, plain_p_value), *, slant=0.0, change=None):
    """Return the share of `splits` in which each of the `tests` gave p ≤ 0.05.

    The second half has a `change`, which is drawn afresh for every ten splits. With `slant`, its
    share of the stars rises from ½ − slant at the shortest periods to ½ + slant at the longest.
    """
    rng, p_values = np.random.default_rng(0), []
    rank = np.argsort(np.argsort([star.period for star in stars])) / len(stars)
    for number in range(splits):
        if number % 10 == 0:
            changed = change(stars, rng) if change else stars
        in_second = rng.random(len(stars)) < 0.5 + slant * (2 * rank - 1)
        halves = list(compress(stars, ~in_second)), list(compress(changed, in_second))
        p_values.append([test(*halves, rng) for test in tests])
    assert np.isfinite(p_values).all()
    return (np.array(p_values) <= 0.05).mean(axis=0)
