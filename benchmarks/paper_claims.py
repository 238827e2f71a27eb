"""The figures in docs/reproducing.md that no single command prints.

They are on the paper's linear curves. Run `python -m benchmarks.paper_claims`.
"""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import varstar_dash as vd
from benchmarks.harness import collection
from varstar_dash.analysis.cepheids.luminosity import magnitudes
from varstar_dash.science.breaks.search import BreakSearch
from varstar_dash.science.folding import align


def separation(table, columns, classes=None):
    """Balanced accuracy of 15 neighbours in log P and `columns`, in 5-fold cross-validation."""
    stars = table if classes is None else table[table["class"].isin(classes)]
    points = scale(np.column_stack([np.log10(stars["period"]), stars[columns]]))
    known = np.isfinite(points).all(axis=1)
    labels = stars["class"].to_numpy(str)[known]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    guesses = cross_val_predict(KNeighborsClassifier(15), points[known], labels, cv=folds)
    return balanced_accuracy_score(labels, guesses)


def breaks_at_minimum_light(sample):
    """The breaks of three PCs when phase 0 is minimum light instead of maximum."""
    curves = align(sample.curves("linear"), sample.stars["shift"].to_numpy())
    scores = PCA(3, random_state=0).fit_transform(curves)
    found = BreakSearch(np.log10(sample.stars["period"].to_numpy()), scores.T).find()
    return [(round(item.place, 3), item.p_value) for item in found]


def main():
    fundamental = collection("ogle").select(galaxies=["LMC"], classes=["FU"])
    print("FU breaks (log P, p), aligned at minimum:", breaks_at_minimum_light(fundamental), "\n")

    everything = collection("ogle").select()
    result = vd.analyse(everything, method="linear", components=5)
    table = result.table
    pairs = {
        "all": None,
        "FU, FO": ["FU", "FO"],
        "FO, T2": ["FO", "T2"],
        "FO, RRab": ["FO", "RRab"],
    }
    pcs, ics = ([f"{kind}{n}" for n in range(1, 6)] for kind in ("pc", "ic"))
    planes = {name: [name] for name in (*pcs, *ics, "r21")} | {"5 PCs": pcs, "5 ICs": ics}
    scores = {
        plane: {pair: separation(table, columns, classes) for pair, classes in pairs.items()}
        for plane, columns in planes.items()
    }
    print("Balanced accuracy against log P", pd.DataFrame(scores).T.round(3), sep="\n")

    on_white, on_ics = (
        KMeans(4, n_init=10, random_state=0).fit_predict(points)
        for points in (scale(result.pcs.astype(float)), result.ics)
    )
    print(f"\nK-means on ICs against whitened PCs: ARI {adjusted_rand_score(on_white, on_ics):.3f}")

    stars = table.assign(
        log_period=np.log10(table["period"]),
        colour=table["v_mag"] - table["i_mag"],
        absolute_i=magnitudes(result.sample, "M_I"),
    )
    by_class = stars.groupby("class", observed=True)[["log_period", "colour", "absolute_i"]]
    print(
        "\nPercentiles", by_class.quantile([0.1, 0.5, 0.9]).unstack().round(2).to_string(), sep="\n"
    )


if __name__ == "__main__":
    main()
