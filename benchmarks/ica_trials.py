"""Our rotation beside scikit-learn's FastICA: `python -m benchmarks.ica_trials [COLLECTION…]`."""

import sys
import time
import warnings
from itertools import product

import numpy as np
import pandas as pd
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

import varstar_dash as vd
from benchmarks.harness import collection
from varstar_dash.science.components.ica import independent_rotation
from varstar_dash.science.threads import serial_blas

ITERATIONS = 5000  # FastICA's default is 200, and ours 1,000


def whitened(sample, **options):
    pcs = vd.analyse(sample, clusters=1, **options).pcs
    return np.ascontiguousarray((pcs / pcs.std(axis=0, ddof=1)).T)


@serial_blas()
def fast_ica(white, seed, iterations=ITERATIONS):
    """FastICA at its default tolerance: its rotation, and whether it converged."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        fit = FastICA(whiten=False, max_iter=iterations, random_state=seed).fit(white.T)
    return fit.components_, fit.n_iter_ < iterations


def trial(white, seed):
    start = time.process_time()
    ours = independent_rotation(white, seed=seed)
    middle = time.process_time()
    matrix, converged = fast_ica(white, seed)
    return {
        "ours converged": ours.converged,
        "FastICA converged": converged,
        "same ICs": np.abs(matrix @ ours.matrix.T).max(axis=1).min() > 0.999,
        "ours, s": middle - start,
        "FastICA, s": time.process_time() - middle,
    }


def main(names):
    for name in names:
        stars, rows = collection(name), []
        choices = [*([each] for each in stars.stars["class"].unique()), None]
        for classes, method, count in product(choices, ("smooth", "linear"), (None, 5, 10)):
            white = whitened(stars.select(classes=classes), method=method, components=count)
            case = {"classes": classes, "method": method, "components": count or "automatic"}
            rows += [case | trial(white, seed) for seed in range(3)]
        table = pd.DataFrame(rows)
        totals = table.groupby("components", sort=False).sum(numeric_only=True)
        print(f"{name}, {len(table) // 3} runs a row", totals.round(2).to_string(), sep="\n")
        failed = table[~table["FastICA converged"] & (table["components"] == "automatic")]
        print(failed.to_string(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["ogle", "demo"])
