"""The spectra of a collection, cut to a range and normalised, as every analysis takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from varstar_dash.analysis.checks import one_of, whole_number
from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.science.dcpca.paths import Start, data_factor
from varstar_dash.science.spectra.grid import (
    LEAST_COVERAGE,
    Normalisation,
    Range,
    centre,
    mean_spectrum,
    normalise,
)
from varstar_dash.store.spectra import CV, SpectraCollection

MOST_COMPONENTS = 11


@dataclass(frozen=True, kw_only=True)
class SparseOptions:
    """`classes` are those fitted: by default the CVs, or everything if there are none."""

    classes: Sequence[str] | None = None
    normalisation: Normalisation = "unit"
    span: Range | None = None  # Å
    start: Start = "uniform"
    components: int = 3

    def __post_init__(self) -> None:
        for name, kind in ("normalisation", Normalisation), ("start", Start):
            object.__setattr__(self, name, one_of(getattr(self, name), get_args(kind), name))
        count = whole_number(self.components, 1, MOST_COMPONENTS, "The number of components")
        object.__setattr__(self, "components", count)

    def resolved(self, collection: SpectraCollection) -> "SparseOptions":
        """Fill in the defaults, so that equal requests are equal."""
        classes = [self.classes] if isinstance(self.classes, str) else self.classes
        if classes is None:
            classes = [CV] if CV in collection.classes else collection.classes
        low, high = self.span or collection.span
        return replace(
            self, classes=collection.known_classes(classes), span=(float(low), float(high))
        )


@dataclass(frozen=True, eq=False)
class SpectraSample:
    """Every spectrum that covers enough of the range. `options` are resolved."""

    collection: SpectraCollection
    options: SparseOptions

    def __getstate__(self) -> dict[str, object]:
        return {"collection": self.collection, "options": self.options}

    @cached_property
    def wavelength(self) -> np.ndarray:
        return self.collection.wavelength(self.options.span)

    @cached_property
    def rows(self) -> np.ndarray:
        flux = self.collection.flux(self.options.span)
        known = np.isfinite(flux).mean(axis=1)
        return np.flatnonzero(known >= LEAST_COVERAGE)

    @cached_property
    def spectra(self) -> pd.DataFrame:
        """Indexed by row in the collection."""
        return self.collection.spectra.iloc[self.rows]

    @cached_property
    def flux(self) -> np.ndarray:
        """(n, m), NaN beyond a spectrum's ends."""
        return self.flux_of(self.rows)

    def flux_of(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """Normalise some rows of the collection."""
        return normalise(self.collection.flux(self.options.span)[rows], self.options.normalisation)

    @cached_property
    def fitted(self) -> np.ndarray:
        """Which spectra the eigenspectra are fitted to."""
        return self.spectra["class"].isin(self.options.classes).to_numpy()

    @cached_property
    def labelled(self) -> np.ndarray:
        """The positions of the spectra that a classifier can learn from and be tested on."""
        return np.flatnonzero(self.spectra["class"] != UNKNOWN)

    @property
    def target_classes(self) -> Sequence[str]:
        """What a classifier looks for: CVs, or the fitted classes where there are no CVs."""
        return (CV,) if CV in self.collection.classes else self.options.classes or ()

    @property
    def target_name(self) -> str:
        return " or ".join(self.target_classes)

    @cached_property
    def target(self) -> np.ndarray:
        return self.spectra["class"].isin(self.target_classes).to_numpy()

    @cached_property
    def objects(self) -> np.ndarray:
        return pd.factorize(self.spectra["object"])[0]

    def covariance(self, positions: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the covariance factor of those `positions` that are to be fitted."""
        flux = self.flux[positions[self.fitted[positions]]]
        if len(flux) <= components:
            raise VarstarError(
                f"{components} components need {components + 1} spectra of class "
                f"{', '.join(self.options.classes or ())} to fit, and there are {len(flux)}. Add "
                "classes, or choose a range that more spectra cover."
            )
        mean = mean_spectrum(flux)
        return mean, data_factor(centre(flux, mean))

    def notes(self) -> list[str]:
        notes = []
        if short := len(self.collection) - len(self.rows):
            notes.append(
                f"{short:,} of the spectra cover under {LEAST_COVERAGE:.0%} of the range and are "
                "left out."
            )
        if partial := np.isnan(self.flux).any(axis=1).sum():
            notes.append(
                f"{partial:,} of the spectra end inside the range; pixels they lack count as zero "
                "deviation from the mean."
            )
        return notes
