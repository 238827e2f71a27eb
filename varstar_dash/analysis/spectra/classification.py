"""How well eigenspectra and an SVM find CVs among other spectra (Bu et al. 2013, section 4.3).

Every figure comes from random half splits by object. Eigenspectra, scaling and tuning see the
training half alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from varstar_dash.analysis.checks import one_of
from varstar_dash.analysis.spectra.lines import spectral_lines
from varstar_dash.analysis.spectra.sample import MOST_COMPONENTS, SpectraSample
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.science.dcpca.paths import BAND, dense_components, sparse_paths
from varstar_dash.science.spectra.classifier import (
    Split,
    half_splits,
    inner_folds,
    paper_svm,
    tuned_svm,
)
from varstar_dash.science.spectra.grid import centre
from varstar_dash.science.spectra.line_profiles import profile_features
from varstar_dash.store.spectra import CV

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

METHODS = {"pca": "PCA + SVM", "dcpca": "DCPCA + SVM", "tuned": "Tuned"}
RATES = ("accuracy", "recall", "precision")
SPLITS = 10
COMPONENTS = 3
LEAST_OBJECTS = 8  # of each side: four inner folds in half of them
_OUTCOMES = ["found", "missed", "false_alarms", "rejected"]
_SPARSITIES = (0.0, 0.3, 0.6, 0.8, 0.92, 0.98, 0.99, 0.997)
_SIGMAS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)


@dataclass(frozen=True, eq=False)
class Classification:
    """The three methods on the same splits.

    `scores` is indexed by method: accuracy, recall and precision, their standard deviations over
    the splits (`accuracy_std`, …) and the mean confusion matrix. `errors` is indexed by row in the
    collection: how often each spectrum was `tested`, and how often each method got it wrong.
    """

    target: str
    scores: pd.DataFrame
    errors: pd.DataFrame

    @property
    def baseline(self) -> float:
        """The accuracy of answering "no" every time."""
        counts = self.scores[_OUTCOMES].iloc[0]
        return float((counts["false_alarms"] + counts["rejected"]) / counts.sum())

    def quoted(self, method: str, rate: str) -> str:
        """Write one of `RATES` with its standard deviation."""
        mean, spread = self.scores.loc[method, [rate, f"{rate}_std"]]
        return f"{mean:.3f} ± {spread:.3f}"

    def misclassified(self, method: str = "dcpca") -> pd.DataFrame:
        """Return the spectra that `method` ever got wrong, the most often wrong first."""
        method = one_of(method, METHODS, "The method")
        wrong = self.errors[self.errors[method] > 0]
        table = wrong.drop(columns=[*METHODS]).assign(
            wrong=wrong[method], rate=wrong[method] / wrong["tested"]
        )
        return table.sort_values(["rate", "wrong"], ascending=False, kind="stable")


def classify(
    sample: SpectraSample, *, seed: int = 0, progress: Progress = silent
) -> Classification:
    """Test PCA + SVM and DCPCA + SVM with three components, and the tuned classifier."""
    features, lines = tuned_features(
        sample.collection.flux(sample.options.span)[sample.rows], sample
    )
    counts = np.zeros((len(sample.rows), 1 + len(METHODS)), int)
    trials = []
    for split in _splits(sample, seed, progress, "Testing the classifiers"):
        training, test = split
        centred, _, dense, best = _eigenspectra(sample, training, COMPONENTS)
        known = sample.target[training]
        folds = inner_folds(known, sample.objects[training])
        inputs = {
            "pca": (paper_svm(), centred @ dense.T),
            "dcpca": (paper_svm(), centred @ best.T),
            "tuned": (tuned_svm(features[training], lines, known, folds), features),
        }
        counts[test, 0] += 1
        for column, (method, (model, points)) in enumerate(inputs.items(), 1):
            answer = _answer(model, points, sample.target, split)
            counts[test, column] += answer != sample.target[test]
            trials.append({"method": method, **_outcomes(answer, sample.target[test])})
    errors = sample.spectra[["id", "class", "subclass", "object"]].assign(
        target=sample.target, **dict(zip(["tested", *METHODS], counts.T, strict=True))
    )
    return Classification(sample.target_name, _summary(trials, ["method"]), errors)


def sweep(sample: SpectraSample, *, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
    """Score PCA and DCPCA as one setting at a time is varied (the paper's figures 10 and 12–15).

    `varied` is "sparsity" (for 1–4 components), "components" (1–11), "sigma", or "scaling" (raw
    scores with C = 1, as the paper seems to use). `sparsity` is the mean that was reached.
    """
    splits = list(_splits(sample, seed, silent, ""))
    fewest = min(sample.fitted[training].sum() for training, _ in splits)
    most = int(np.clip(fewest - 1, COMPONENTS, MOST_COMPONENTS))
    trials = []
    for split in _splits(sample, seed, progress, "Varying sparsity, components and σ"):
        centred, factor, dense, best = _eigenspectra(sample, split[0], most)
        cases: list[tuple[str, float, str, np.ndarray, Pipeline]] = []
        for method, vectors in ("pca", dense), ("dcpca", best):
            three = vectors[:COMPONENTS]
            cases += [
                ("components", k, method, vectors[:k], paper_svm()) for k in range(1, most + 1)
            ]
            cases += [("sigma", sigma, method, three, paper_svm(sigma)) for sigma in _SIGMAS]
            cases += [("scaling", 0, method, three, paper_svm(standardise=False))]
        # Each sparsity has its own deflation, so that the dense end of the curve is PCA.
        by_sparsity = {sum(BAND) / 2: best[:4]}
        for wanted in _SPARSITIES:
            kept = [max(1, round((1 - wanted) * len(factor)))] * min(most, 4)
            found = sparse_paths(factor, len(kept), start=sample.options.start, cardinality=kept)
            by_sparsity[wanted] = np.array([path.best for path in found])
        for wanted, vectors in by_sparsity.items():
            counts = range(1, len(vectors) + 1)
            cases += [("sparsity", wanted, "dcpca", vectors[:k], paper_svm()) for k in counts]
        for varied, value, method, vectors, model in cases:
            answer = _answer(model, centred @ vectors.T, sample.target, split)
            setting = {
                "varied": varied,
                "value": value,
                "method": method,
                "components": len(vectors),
            }
            outcomes = _outcomes(answer, sample.target[split[1]])
            trials.append({**setting, "sparsity": np.mean(vectors == 0), **outcomes})
    return _summary(trials, ["varied", "value", "method", "components"]).reset_index()


def tuned_features(flux: np.ndarray, sample: SpectraSample) -> tuple[np.ndarray, int]:
    """Return the tuned classifier's inputs for `flux` on the sample's grid, contrasts first."""
    lines = spectral_lines()
    contrasts, colours = profile_features(
        flux, sample.wavelength, lines.loc[lines["classifier"], "vacuum"].tolist()
    )
    return np.c_[contrasts, colours], contrasts.shape[1]


def obstacle(sample: SpectraSample) -> str | None:
    """Say why no classifier can be trained on `sample`, if none can."""
    target, objects = sample.target[sample.labelled], sample.objects[sample.labelled]
    inside, outside = len(set(objects[target])), len(set(objects[~target]) - set(objects[target]))
    if min(inside, outside) >= LEAST_OBJECTS:
        return None
    if not outside and CV not in sample.target_classes:
        return (
            f"{sample.collection.name} has no spectra labelled CV. Import it again with --labels, "
            "or fit one class to tell it from the others."
        )
    return (
        f"A classifier needs {LEAST_OBJECTS} labelled objects of class {sample.target_name} and "
        f"{LEAST_OBJECTS} of other classes; {sample.collection.name} has {inside} and {outside}. "
        "Import more, with --labels."
    )


def _splits(sample: SpectraSample, seed: int, progress: Progress, task: str) -> Iterator[Split]:
    if reason := obstacle(sample):
        raise VarstarError(reason)
    used = sample.labelled
    halves = half_splits(sample.target[used], sample.objects[used], SPLITS, seed)
    for done, (training, test) in enumerate(halves):
        progress(task, done, SPLITS)
        yield used[training], used[test]
    progress(task, SPLITS, SPLITS)


def _eigenspectra(
    sample: SpectraSample, training: np.ndarray, count: int
) -> tuple[np.ndarray, ...]:
    """Return all spectra centred, and the covariance factor, PCA's vectors and DCPCA's."""
    mean, factor = sample.covariance(training, count)
    paths = sparse_paths(factor, count, start=sample.options.start)
    best = np.array([path.best for path in paths])
    return centre(sample.flux, mean), factor, dense_components(factor, count)[0], best


def _answer(model: "Pipeline", points: np.ndarray, target: np.ndarray, split: Split) -> np.ndarray:
    training, test = split
    return model.fit(points[training], target[training]).predict(points[test])


def _outcomes(answer: np.ndarray, truth: np.ndarray) -> dict[str, int]:
    cells = answer & truth, ~answer & truth, answer & ~truth, ~answer & ~truth
    return {name: int(cell.sum()) for name, cell in zip(_OUTCOMES, cells, strict=True)}


def _summary(trials: list[dict], keys: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(trials)
    rates = {
        "accuracy": (table["found"] + table["rejected"]) / table[_OUTCOMES].sum(axis=1),
        "recall": table["found"] / (table["found"] + table["missed"]),
        "precision": table["found"] / (table["found"] + table["false_alarms"]),
    }
    groups = table.assign(**rates).groupby(keys, sort=False)
    return groups.mean().join(groups[[*rates]].std().add_suffix("_std"))
