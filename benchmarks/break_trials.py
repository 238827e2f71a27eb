"""How often planted breaks lie in their intervals, and how often smooth trends give a break.

Run `python -m benchmarks.break_trials [RUNS]`.
"""

import sys

import numpy as np

from varstar_dash.science.breaks.search import BreakSearch

PLANTED = {
    "step of 1σ": lambda beyond: 1.0 * (beyond > 0),
    "step of 3σ": lambda beyond: 3.0 * (beyond > 0),
    "bend of 20σ a dex": lambda beyond: 20.0 * np.maximum(beyond, 0),
    "bend of 50σ a dex": lambda beyond: 50.0 * np.maximum(beyond, 0),
    "step of 2σ and a bend": lambda beyond: 2.0 * (beyond > 0) - 8.0 * np.maximum(beyond, 0),
}
TRENDS = {
    "straight": lambda x, rng: rng.normal(0, 5) * x,
    "wave": lambda x, rng: 5 * np.sin(rng.uniform(3, 7) * x + rng.uniform(0, 7)),
    "S-curve": lambda x, rng: 4 * np.tanh((x - rng.uniform(0.5, 1.1)) / 0.25),
    "hump": lambda x, rng: 6 * np.exp(-0.5 * ((x - rng.uniform(0.5, 1.1)) / 0.25) ** 2),
}


def smooth_series(rng, trend, stars):
    """Three correlated series on Cepheid-like periods, with heavy tails and uneven scatter.

    The scatter grows threefold along x, and doubles abruptly at one place.
    """
    x = 0.1 + 1.6 * rng.beta(1.6, 2.8, stars)
    scatter = 0.4 * 3 ** (x / 1.7) * np.where(x > rng.uniform(0.4, 1.2), 2, 1)
    noise = 0.6 * rng.standard_t(4, (3, stars)) + 0.5 * rng.normal(size=stars)
    return x, np.array([TRENDS[trend](x, rng) for _ in range(3)]) + scatter * noise


def planted_run(kind, seed, stars=1000):
    """Return the planted place and the strongest break, if any."""
    rng = np.random.default_rng([1, seed])
    x, series = smooth_series(rng, list(TRENDS)[seed % len(TRENDS)], stars)
    place = rng.uniform(0.45, 1.05)
    series += np.outer([1.0, -0.7, 0.0], PLANTED[kind](x - place))
    return place, next(iter(BreakSearch(x, series, seed=seed).find()), None)


def false_run(trend, seed, stars=1000):
    """Whether smooth trends gave a break."""
    rng = np.random.default_rng([2, list(TRENDS).index(trend), seed])
    x, series = smooth_series(rng, trend, stars)
    return bool(BreakSearch(x, series, seed=seed).find())


def main(runs=100):
    print(f"| Planted | Found, of {runs} | In the 95% interval | Median width |\n|---|---|---|---|")
    for kind in PLANTED:
        results = [planted_run(kind, seed) for seed in range(runs)]
        found = [(place, item) for place, item in results if item]
        inside = sum(item.low <= place <= item.high for place, item in found)
        width = np.median([item.high - item.low for _, item in found])
        print(f"| {kind} | {len(found)} | {inside} | {width:.3f} |", flush=True)
    print(f"\n| Smooth trend | False breaks, of {runs} |\n|---|---|")
    for trend in TRENDS:
        print(f"| {trend} | {sum(false_run(trend, seed) for seed in range(runs))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
