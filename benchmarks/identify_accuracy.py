"""How well periods and classes are recovered for the real OGLE stars.

    python -m benchmarks.identify_accuracy [--half even] [--every N]

The methods were developed on the stars whose OGLE number is even. The default reports on the odd
ones. Classifiers never see the stars that they are tested on.
"""

import click
import numpy as np
import pandas as pd

from varstar_dash.analysis.identify.reference import shape_features, train_reference
from varstar_dash.classes import OGLE_CLASSES
from varstar_dash.science.periods.search import find_period
from varstar_dash.science.shape import fit_shape

PULSATORS = ["RRab", "RRc", "FU", "FO"]
_GROUPS = {
    "RR Lyrae": ["RRab", "RRc"],
    "Classical Cepheids": ["FU", "FO"],
    "Type II Cepheids": ["T2"],
    "Binaries": ["EB"],
    "Miras": ["Mira"],
}


def half(stars, parity):
    return stars[stars["id"].str[-1].astype(int) % 2 == (parity == "odd")]


def points(collection, row):
    return next(iter(collection.photometry(row).values()))


def searched(collection, stars):
    """Search each star blind. A period that is not significant counts as missed."""
    rows = []
    for row, name, period in zip(stars.index, stars["class"], stars["period"], strict=True):
        photometry = points(collection, row)
        search = find_period(photometry)
        close = abs(search.period / period - 1) < (0.03 if name == "Mira" else 0.001)
        rows.append(
            {
                "class": name,
                "found": search.period if search.significant else np.nan,
                "right": close and search.significant,
                "drift": abs(1 / search.period - 1 / period) * np.ptp(photometry.time),
            }
        )
    return pd.DataFrame(rows, stars.index)


def classified(collection, stars, found=None):
    """Classify each star, by five-fold cross-validation over the whole collection.

    Returns a frame for each trial, of the probabilities by class, with `unlike` where the period
    is the catalogue's. A star with no `found` period gets no class.
    """
    rng = np.random.default_rng(0)
    everything = collection.select()
    folds = np.empty(len(everything), int)
    folds[np.lexsort((rng.random(len(folds)), collection.stars["class"].cat.codes))] = (
        np.arange(len(folds)) % 5
    )
    trials = {}
    for fold in range(5):
        reference = train_reference(everything.subset(folds != fold))
        shapes = {}
        for row, period in stars["period"][folds[stars.index] == fold].items():
            photometry = points(collection, row)
            thinned = photometry[rng.permutation(len(photometry))[:100]]
            cases = {"catalogue period": (photometry, period), "100 points": (thinned, period)}
            if found is not None and found[row] > 0:
                cases["searched period"] = photometry, found[row]
            for trial, case in cases.items():
                shapes.setdefault(trial, {})[row] = fit_shape(*case)
        for trial, by_row in shapes.items():
            described = np.vstack([shape_features(shape) for shape in by_row.values()])
            chances = reference.classifier.probabilities(described)
            frame = pd.DataFrame(chances, list(by_row), list(reference.classes))
            if trial == "catalogue period":
                frame["unlike"] = [
                    _distance(reference, row, by_row[row]) > reference.reach(name)
                    for row, name in frame.idxmax(axis=1).items()
                ]
            trials.setdefault(trial, []).append(frame)
    return {trial: pd.concat(frames).reindex(stars.index) for trial, frames in trials.items()}


def _distance(reference, row, shape):
    nearest = reference.nearest(shape, 2, by_amplitude=True).drop(row, errors="ignore")
    return nearest["distance"].iloc[0]


def recalls(chances, truth):
    called = chances[list(OGLE_CLASSES)].dropna().idxmax(axis=1).reindex(truth.index)
    return (called == truth.astype(str)).groupby(truth, observed=True).mean()


def calibration(chances, truth):
    """Stated against achieved accuracy in bins of confidence, with classes weighted equally."""
    chances = chances[list(OGLE_CLASSES)]
    weight = 1 / truth.astype(str).map(truth.value_counts())
    table = pd.DataFrame(
        {"stated": chances.max(axis=1), "achieved": chances.idxmax(axis=1) == truth.astype(str)}
    )
    bins = pd.cut(table["stated"], [0, 0.7, 0.9, 0.99, 1])
    sums = table.mul(weight, axis=0).groupby(bins, observed=True).sum()
    means = sums.div(weight.groupby(bins, observed=True).sum(), axis=0)
    return means.assign(stars=bins.value_counts())


@click.command()
@click.option("--half", "parity", type=click.Choice(["odd", "even"]), default="odd")
@click.option("--every", default=1, help="Take only one classical Cepheid in this many.")
def main(parity, every):
    from benchmarks.harness import collection

    ogle = collection("ogle")
    stars = half(ogle.stars, parity)
    stars = stars[~stars["class"].isin(["FU", "FO"]) | (np.arange(len(stars)) % every == 0)]
    periods = searched(ogle, stars)
    for group, names in _GROUPS.items():
        right = periods["right"][periods["class"].isin(names)]
        print(f"{group}: {right.sum()} of {len(right)} periods, {right.mean():.1%}")
    drift = periods["drift"][periods["class"].isin(PULSATORS)].median()
    print(f"Median drift of RR Lyrae stars and classical Cepheids: {drift:.4f} cycle")
    drifts = periods.groupby("class")["drift"].median().round(4).to_dict()
    print(f"By class: {drifts}\n")
    trials = classified(ogle, stars, periods["found"])
    for trial, chances in trials.items():
        recall = recalls(chances, stars["class"])
        print(f"With {trial}: balanced accuracy {recall.mean():.3f}")
        print(f"  {recall.round(3).to_dict()}")
    unlike = trials["catalogue period"]["unlike"]
    print(f"\nCalled unlike the other stars: {unlike.mean():.1%}")
    print(f"  {unlike.groupby(stars['class']).mean().round(3).to_dict()}")
    print(f"\n{calibration(trials['catalogue period'], stars['class']).round(3)}")


if __name__ == "__main__":
    main()
