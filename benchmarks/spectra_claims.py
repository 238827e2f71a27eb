"""The figures in docs/methods/spectra.md: `python -m benchmarks.spectra_claims`."""

import numpy as np
import pandas as pd

import varstar_dash as vd
from benchmarks.harness import collection
from varstar_dash.analysis.spectra.classification import classify
from varstar_dash.science.dcpca.paths import BAND

RATES = ["accuracy", "accuracy_std", "recall", "recall_std", "precision", "precision_std"]


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}", flush=True)


def main() -> None:
    sdss = collection("sdss")
    fit = vd.sparse(sdss, components=11)
    inside = [np.sum((BAND[0] <= p.sparsity) & (p.sparsity <= BAND[1])) for p in fit.paths]
    show("Components at the optimum", fit.summary().assign(steps_in_band=inside))
    show("Their weight by line", fit.features())
    show("PCA's weight by line", fit.weights(fit.pca[:3]).T)
    for start in "uniform", "blue":
        path = vd.sparse(sdss, components=1, start=start).paths[0]
        steps = [0, 1, 10, path.optimum - 1, path.optimum, 50, 70, 80, 90, 100]
        lines = fit.weights(path.vectors[steps])[["Hα", "Hβ", "Hγ", "Hδ", "He II 4686"]]
        table = lines.assign(step=steps, rho=path.rho[steps], sparsity=path.sparsity[steps])
        show(f"First path, {start} start", table.assign(on_pca=path.vectors[steps] @ fit.pca[0]))
    show("Continuum removed", vd.sparse(sdss, normalisation="continuum").features())

    show("Classifiers", fit.classification.scores)
    show(
        "Always missed by the tuned one",
        fit.classification.misclassified("tuned").query("rate == 1"),
    )
    others = [classify(fit.sample, seed=seed).scores["accuracy"] for seed in (1, 2, 3, 4)]
    show("Accuracy on four more sets of splits", pd.DataFrame(others))
    columns = ["varied", "value", "method", "components", "sparsity", *RATES]
    show("Sweeps", fit.sweeps[columns].sort_values(["varied", "method", "components", "value"]))


if __name__ == "__main__":
    main()
