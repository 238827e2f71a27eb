"""The figures on the search for breaks in docs/methods/cepheids.md.

Run `python -m benchmarks.break_trials [RUNS]`.
"""

import sys
from itertools import product

import numpy as np

import varstar_dash as vd
from benchmarks.harness import collection
from varstar_dash.science.breaks.running import local_scatter
from varstar_dash.science.breaks.search import PLAIN_CHANGE, PLAIN_WIDTH, BreakSearch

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
WIDTHS = (None, 0.6, 0.4, 0.2)
# A class, where its resonance lies in log P, and the ends in days of the ranges to try.
RESONANCES = (
    ("FU", (0.9, 1.05), (1, 2.5, 4.5, 5.5, 6.5), (12.5, 14, 17, 25, 60)),
    ("FO", (0.38, 0.6), (0.2, 0.8, 1.3, 1.8, 2.2), (3.8, 4.4, 7)),
)


def smooth_series(rng, trend, stars):
    """Three correlated series on Cepheid-like periods, with heavy tails and uneven scatter.

    The scatter grows threefold along x, and doubles abruptly at one place.
    """
    x = 0.1 + 1.6 * rng.beta(1.6, 2.8, stars)
    scatter = 0.4 * 3 ** (x / 1.7) * np.where(x > rng.uniform(0.4, 1.2), 2, 1)
    noise = 0.6 * rng.standard_t(4, (3, stars)) + 0.5 * rng.normal(size=stars)
    return x, np.array([TRENDS[trend](x, rng) for _ in range(3)]) + scatter * noise


def narrowed(x, series, centre, width):
    """The stars in a range of that `width` about `centre`. None keeps all."""
    kept = np.abs(x - centre) <= (width or np.inf) / 2
    return x[kept], series[:, kept]


def planted_run(kind, seed, width=None, stars=1000):
    """Return the planted place and the strongest break, if any."""
    rng = np.random.default_rng([1, seed])
    x, series = smooth_series(rng, list(TRENDS)[seed % len(TRENDS)], stars)
    place = rng.uniform(0.45, 1.05)
    series += np.outer([1.0, -0.7, 0.0], PLANTED[kind](x - place))
    found = BreakSearch(*narrowed(x, series, place, width), seed=seed).find()
    return place, next(iter(found), None)


def false_run(trend, seed, width=None, stars=1000):
    """Whether smooth trends gave a break."""
    rng = np.random.default_rng([2, list(TRENDS).index(trend), seed, WIDTHS.index(width)])
    x, series = smooth_series(rng, trend, stars)
    return bool(BreakSearch(*narrowed(x, series, rng.uniform(0.3, 1), width), seed=seed).find())


def power_run(seed):
    """Plant the change that defines power in one series, in a random range of random stars.

    Return whether a break was found, and whether the search claims that it had power there.
    """
    rng = np.random.default_rng([3, seed])
    x, series = smooth_series(rng, list(TRENDS)[seed % len(TRENDS)], rng.integers(500, 2000))
    place, width = rng.uniform(0.3, 1.1), rng.uniform(0.2, 0.8)
    x, series = narrowed(x, series, place + width * rng.uniform(-0.4, 0.4), width)
    order = np.argsort(x)
    sigma = np.interp(place, x[order], local_scatter(series[0, order]))
    series[0] += PLAIN_CHANGE * sigma * np.clip((x - place) / PLAIN_WIDTH, 0, 1)
    search, centre = BreakSearch(x, series, seed=seed), place + PLAIN_WIDTH / 2
    return bool(search.find()), any(low <= centre <= high for low, high in search.reach([]))


def real_ranges():
    print("\n| Real stars | Searches | Found | No power | Ruled out |\n|---|---|---|---|---|")
    for star_class, (first, last), shortest, longest in RESONANCES:
        outcomes = []
        for *period, method in product(shortest, longest, ("smooth", "linear")):
            sample = collection("ogle").select(["LMC"], [star_class], tuple(period))
            result = vd.breaks(sample, method=method)
            if result.table["log_period"].between(first, last).any():
                outcomes.append("found")
            else:
                covered = any(low < first and last < high for low, high in result.reach)
                outcomes.append("ruled out" if covered else "no power")
                print(star_class, period, method, result, file=sys.stderr)
        counts = " | ".join(str(outcomes.count(o)) for o in ("found", "no power", "ruled out"))
        print(f"| {star_class} | {len(outcomes)} | {counts} |", flush=True)


def main(runs=100):
    heads = " | ".join(f"{width or 'all'}" for width in WIDTHS)
    print(f"| Found, of {runs}, in a range of | {heads} | In the 95% interval | Median width |")
    for kind in PLANTED:
        results = [[planted_run(kind, seed, width) for seed in range(runs)] for width in WIDTHS]
        counts = " | ".join(str(sum(bool(item) for _, item in some)) for some in results)
        found = [(place, item) for some in results for place, item in some if item]
        inside = np.mean([item.low <= place <= item.high for place, item in found])
        width = np.median([item.high - item.low for _, item in found])
        print(f"| {kind} | {counts} | {inside:.0%} | {width:.3f} |", flush=True)
    print(f"\n| False breaks, of {runs}, in a range of | {heads} |")
    for trend in TRENDS:
        counts = (sum(false_run(trend, seed, width) for seed in range(runs)) for width in WIDTHS)
        print(f"| {trend} | {' | '.join(map(str, counts))} |", flush=True)
    found, claimed = np.array([power_run(seed) for seed in range(2 * runs)]).T
    for label, chosen in (("Power claimed", claimed), ("No power claimed", ~claimed)):
        print(f"{label}: found in {found[chosen].sum()} of {chosen.sum()}")
    real_ranges()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
