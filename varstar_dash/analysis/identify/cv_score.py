"""Place a new spectrum among a collection's: its sparse components, and whether it is a CV."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from varstar_dash.analysis.spectra.classification import obstacle, tuned_features
from varstar_dash.analysis.spectra.sample import SparseOptions, SpectraSample
from varstar_dash.analysis.spectra.sparse import sparse_spectra
from varstar_dash.errors import VarstarError
from varstar_dash.formats.spectra.reader import Spectrum
from varstar_dash.progress import Progress, silent
from varstar_dash.science.spectra.classifier import inner_folds, tuned_svm
from varstar_dash.science.spectra.grid import centre, normalise
from varstar_dash.store.spectra import CV, SpectraCollection

if TYPE_CHECKING:
    from sklearn.calibration import CalibratedClassifierCV


@dataclass(frozen=True, eq=False)
class CvScore:
    """`probability` holds for a spectrum drawn from a sample mixed like the reference."""

    file: str
    probability: float
    spc: np.ndarray  # (3,)
    wavelength: np.ndarray  # (m,) vacuum Å
    flux: np.ndarray  # (m,) of unit norm; NaN beyond the spectrum's ends
    kept: np.ndarray  # (m,) the pixels that the sparse eigenspectra use
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class CvModel:
    """`reference` has id, class, subclass, object and spc1–3 of the collection's spectra."""

    sample: SpectraSample
    reference: pd.DataFrame
    mean: np.ndarray
    components: np.ndarray
    classifier: "CalibratedClassifierCV"

    def score(self, spectrum: Spectrum) -> CvScore:
        collection, wavelength = self.sample.collection, self.sample.wavelength
        raw = spectrum.on_grid(collection.span)[None]
        flux = normalise(raw)[0]
        features, _ = tuned_features(raw, self.sample)
        notes = []
        if np.isnan(flux).any():
            low, high = wavelength[np.isfinite(flux)][[0, -1]]
            notes.append(f"It covers {low:.0f}–{high:.0f} Å alone, so the score is less sure.")
        if collection.simulated:
            notes.append("The reference spectra are simulated, so the score is only an example.")
        return CvScore(
            file=spectrum.file,
            probability=float(self.classifier.predict_proba(features)[0, 1]),
            spc=self.components @ centre(flux, self.mean),
            wavelength=wavelength,
            flux=flux,
            kept=np.count_nonzero(self.components, axis=0) > 0,
            notes=tuple(notes),
        )


def cv_model(collection: SpectraCollection, *, progress: Progress = silent) -> CvModel:
    """Fit the eigenspectra and the tuned classifier to every labelled spectrum of `collection`."""
    from sklearn.calibration import CalibratedClassifierCV

    if CV not in collection.classes:
        raise VarstarError(
            f"{collection.name} has no spectra labelled CV to compare with. Choose another "
            "collection, or import it again with --labels."
        )
    fit = sparse_spectra(collection, SparseOptions(), progress=progress)
    sample, used = fit.sample, fit.sample.labelled
    if reason := obstacle(sample):
        raise VarstarError(reason)
    features, lines = tuned_features(collection.flux()[sample.rows[used]], sample)
    target = sample.target[used]
    folds = inner_folds(target, sample.objects[used])
    machine = tuned_svm(features, lines, target, folds)
    classifier = CalibratedClassifierCV(machine, cv=folds, ensemble=False).fit(features, target)
    return CvModel(sample, fit.scores(), fit.mean, fit.components(), classifier)
