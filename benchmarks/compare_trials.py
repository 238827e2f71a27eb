"""How often `compare` and `correlations` find something in real stars, beside the plain tests.

Run `python -m benchmarks.compare_trials [SPLITS [SET…]]`.
"""

import sys
from functools import partial

import numpy as np
from scipy.stats import pearsonr, rankdata

import varstar_dash as vd
from benchmarks.harness import collection
from tests.comparison_trials import observed_again, other_epochs, rejections
from varstar_dash.analysis.shapes.comparison import observed_stars
from varstar_dash.science.comparison.partial import partial_rank_correlation
from varstar_dash.science.rows import spread

# The method's settings were chosen on OGLE's FU, T2 and EB stars.
SETS = {
    "FO": ("ogle", "FO", None),
    "RRab": ("ogle", "RRab", None),
    "RRc": ("ogle", "RRc", None),
    "Catalina-RRab": ("catalina", "RRab", 400),
    "Catalina-EB": ("catalina", "EB", 400),
    "FU": ("ogle", "FU", None),
}
TRIALS = {
    "Nothing": {},
    "+0.03 mag": {"change": partial(observed_again, noise=0.03)},
    "+0.1 mag": {"change": partial(observed_again, noise=0.1)},
    "40 points": {"change": partial(observed_again, points=40)},
    "Periods": {"slant": 0.4},
    "Epochs": {"change": other_epochs},
    "Real 2%": {"change": partial(observed_again, ripple=0.02)},
}


def sample_of(name):
    source, star_class, most = SETS[name]
    sample = collection(source).select(classes=[star_class])
    return sample.subset(spread(len(sample), most or len(sample)))


def false_correlations(sample, runs):
    """Return how often a column that follows PC1's trend with period is said to correlate with it.

    The column is that trend, as a running median, plus noise of the size of PC1's own.
    """
    rng, period = np.random.default_rng(0), sample.column("period").to_numpy()
    pc1 = vd.analyse(sample).column("pc1").iloc[period.argsort()]
    trend = pc1.rolling(len(pc1) // 10, center=True, min_periods=1).median().to_numpy()
    period, pc1, found = np.sort(period), pc1.to_numpy(), []
    for _ in range(runs):
        values = trend + rng.permutation(pc1 - trend)
        ours = partial_rank_correlation(values, pc1[None], period, np.zeros(len(pc1)))[1][0]
        x, *ranks = rankdata([period, values, pc1], axis=1)
        plain = pearsonr(*(rank - np.polyval(np.polyfit(x, rank, 1), x) for rank in ranks)).pvalue
        found.append([ours <= 0.05, plain <= 0.05])
    return np.mean(found, axis=0)


def main(splits=200, *names):
    print("Per cent with p ≤ 0.05, and the plain test's in brackets.\n")
    print(f"| Stars | {' | '.join(TRIALS)} | Correlation |\n|---|{'--:|' * (len(TRIALS) + 1)}")
    for name in names or SETS:
        sample = sample_of(name)
        stars = observed_stars(sample.collection, sample.rows)
        shares = [rejections(stars, int(splits), **how) for how in TRIALS.values()]
        shares.append(false_correlations(sample, int(splits)))
        cells = " | ".join(f"{100 * ours:g} ({100 * plain:g})" for ours, plain in shares)
        print(f"| {len(stars):,} {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
