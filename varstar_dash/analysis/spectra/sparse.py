"""Sparse eigenspectra of a collection of spectra, and sparse eigencurves of light curves."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from varstar_dash.analysis.checks import require_stars
from varstar_dash.analysis.shapes.options import Options
from varstar_dash.analysis.spectra.classification import Classification, classify, sweep
from varstar_dash.analysis.spectra.lines import line_regions
from varstar_dash.analysis.spectra.sample import SparseOptions, SpectraSample
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.science.components.moments import moments_of
from varstar_dash.science.dcpca.paths import (
    STEPS,
    SparsePath,
    SparseVectors,
    Start,
    covariance_factor,
    dense_components,
    sparse_paths,
)
from varstar_dash.science.dcpca.steps import at_steps
from varstar_dash.science.folding import PHASES, Method
from varstar_dash.science.spectra.grid import Normalisation, Range, centre
from varstar_dash.store.collection import Collection
from varstar_dash.store.sample import Sample
from varstar_dash.store.spectra import SpectraCollection

_CHUNK = 4096  # curves


@dataclass(frozen=True, eq=False, repr=False)
class SparseFit(ABC):
    """k sparse components of m variables, each along its path of 101 penalties, beside PCA's."""

    axis_name: ClassVar[str]

    options: SparseOptions
    count: int  # of the spectra or curves fitted
    axis: np.ndarray  # (m,)
    mean: np.ndarray  # (m,)
    factor: np.ndarray  # (m, r), of the covariance
    paths: list[SparsePath]
    pca: np.ndarray  # (k, m)
    pca_explained: np.ndarray  # (k,)
    notes: tuple[str, ...]

    @property
    @abstractmethod
    def collection(self) -> Collection | SpectraCollection: ...

    @abstractmethod
    def values(self, id: str) -> np.ndarray:
        """Return one spectrum or curve (m,), scaled as the fit sees it."""

    @abstractmethod
    def _regions(self) -> tuple[list[str], np.ndarray]:
        """Return the names of the parts of the axis, and each variable's part."""

    @abstractmethod
    def _scored(self) -> tuple[pd.DataFrame, Iterator[np.ndarray]]:
        """Return the names of everything that has scores, and its rows in chunks."""

    @abstractmethod
    def _choices(self) -> dict[str, Any]: ...

    def steps(self, steps: list[int] | None = None) -> list[int]:
        """Return the optimum's step for each component, or else `steps`, checked."""
        if steps is None:
            return [path.optimum for path in self.paths]
        if len(steps) != len(self.paths) or not all(step in range(STEPS) for step in steps):
            raise VarstarError(f"Give {len(self.paths)} steps from 0 to {STEPS - 1}, not {steps}.")
        return [int(step) for step in steps]

    def along(self, stops: ArrayLike, progress: Progress = silent) -> list[SparseVectors]:
        """Return each component at each row of `stops` (n, k), a step (0–100) for each.

        Each vector is found in what those before it in the same row leave, so steps of 0 give PCA.
        """
        start = self.options.start
        return at_steps(self.factor, self.paths, self.pca, np.asarray(stops), start, progress)

    def components(self, steps: list[int] | None = None) -> np.ndarray:
        """Return the sparse unit vectors (k, m), at the optimum or at a step (0–100) for each."""
        return np.vstack([one.vectors for one in self.along([self.steps(steps)])])

    def summary(self, steps: list[int] | None = None) -> pd.DataFrame:
        """One row a component. `explained` is the share of the variance that it adds."""
        columns = "rho", "sparsity", "nonzero", "explained"
        at = self.steps(steps)
        rows = [
            {"step": step, **{name: getattr(one, name)[0] for name in columns}}
            for step, one in zip(at, self.along([at]), strict=True)
        ]
        table = pd.DataFrame(rows, index=self._names("spc"))
        return table.assign(pca_explained=self.pca_explained)

    def weights(self, vectors: np.ndarray) -> pd.DataFrame:
        """Share out each row's squared weight among the lines, or the tenths of the cycle."""
        names, part = self._regions()
        shares = np.square(vectors) @ (part[:, None] == np.arange(len(names)))
        return pd.DataFrame(shares, columns=names)

    def features(self, steps: list[int] | None = None) -> pd.DataFrame:
        """One row for each line (± 40 Å) or tenth of the cycle that survives, with its weights."""
        shares = self.weights(self.components(steps)).set_axis(self._names("spc")).T
        return shares[shares.any(axis=1)]

    def loadings(self, steps: list[int] | None = None) -> pd.DataFrame:
        """One row a pixel: the mean, the sparse vectors and PCA's."""
        vectors = zip(self._columns, [*self.components(steps), *self.pca], strict=True)
        return pd.DataFrame({self.axis_name: self.axis, "mean": self.mean, **dict(vectors)})

    def scores(self, steps: list[int] | None = None) -> pd.DataFrame:
        """One row a spectrum or star, indexed by its row in the collection."""
        names, chunks = self._scored()
        vectors = np.vstack([self.components(steps), self.pca])
        scores = np.vstack([centre(chunk, self.mean) @ vectors.T for chunk in chunks])
        return names.assign(**dict(zip(self._columns, scores.T, strict=True)))

    def parameters(self, steps: list[int] | None = None) -> dict[str, Any]:
        """Return what identifies this fit, for the header of an export."""
        return {
            **self.collection.manifest.identity(),
            "analysis": "DCPCA (Bu et al. 2013, PASA 30, e24)",
            "fitted": self.count,
            **self._choices(),
            "start": self.options.start,
            **self.summary(steps)[["step", "rho", "sparsity"]].to_dict("list"),
        }

    @property
    def _columns(self) -> list[str]:
        return [*self._names("spc"), *self._names("pc")]

    def _names(self, prefix: str) -> list[str]:
        return [f"{prefix}{number}" for number in range(1, len(self.paths) + 1)]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return f"<{len(self.paths)} sparse components of {self.count:,} from {self.collection!r}>"


@dataclass(frozen=True, eq=False, repr=False)
class SparseSpectra(SparseFit):
    axis_name = "wavelength"

    sample: SpectraSample

    @property
    def collection(self) -> SpectraCollection:
        return self.sample.collection

    @property
    def wavelength(self) -> np.ndarray:
        """In vacuum, Å."""
        return self.axis

    def values(self, id: str) -> np.ndarray:
        return self.sample.flux_of([self.collection.find(id)])[0]

    def _regions(self) -> tuple[list[str], np.ndarray]:
        return line_regions(self.axis)

    @cached_property
    def classification(self) -> Classification:
        """PCA + SVM, DCPCA + SVM and the tuned classifier on the same splits. Takes seconds."""
        return classify(self.sample)

    @cached_property
    def sweeps(self) -> pd.DataFrame:
        """Their scores against sparsity, the number of components and σ. Takes longer."""
        return sweep(self.sample)

    def _scored(self) -> tuple[pd.DataFrame, Iterator[np.ndarray]]:
        return self.sample.spectra[["id", "class", "subclass", "object"]], iter([self.sample.flux])

    def _choices(self) -> dict[str, Any]:
        return {
            "classes": list(self.options.classes or ()),
            "normalisation": self.options.normalisation,
            "span": list(self.options.span or ()),
        }


@dataclass(frozen=True, eq=False, repr=False)
class SparseCurves(SparseFit):
    axis_name = "phase"

    sample: Sample
    method: Method

    @property
    def collection(self) -> Collection:
        return self.sample.collection

    def values(self, id: str) -> np.ndarray:
        return self.collection.matrix(self.method)[self.collection.find(id)]

    def _regions(self) -> tuple[list[str], np.ndarray]:
        names = [f"{tenth / 10:.1f}–{(tenth + 1) / 10:.1f}" for tenth in range(10)]
        return names, np.arange(len(self.axis)) * 10 // len(self.axis)

    def _scored(self) -> tuple[pd.DataFrame, Iterator[np.ndarray]]:
        names = {name: self.sample.column(name) for name in ("id", "galaxy", "class", "period")}
        return pd.DataFrame(names), _curves(self.sample, self.method, silent)

    def _choices(self) -> dict[str, Any]:
        present = {name: self.sample.column(name).unique().tolist() for name in ("galaxy", "class")}
        periods = self.sample.column("period")
        return {
            "galaxies": present["galaxy"],
            "classes": present["class"],
            "shortest_period": float(periods.min()),
            "longest_period": float(periods.max()),
            "where": self.sample.where,
            "method": self.method,
        }


def sparse(
    source: SpectraCollection | Collection | Sample,
    *,
    classes: Sequence[str] | None = None,
    components: int = 3,
    start: Start = "uniform",
    normalisation: Normalisation = "unit",
    span: Range | None = None,
    method: Method = "smooth",
    progress: Progress = silent,
) -> SparseSpectra | SparseCurves:
    """Run DCPCA on spectra, or on light curves interpolated by `method`.

    `classes` are those fitted: by default a collection's CVs, or everything if it has none. There
    can be 1–11 `components`. `normalisation` and `span` (Å) are for spectra alone.
    """
    options = SparseOptions(
        classes=classes, components=components, start=start, normalisation=normalisation, span=span
    )
    if isinstance(source, SpectraCollection):
        return sparse_spectra(source, options, progress=progress)
    if not isinstance(source, Collection | Sample):
        raise VarstarError("sparse takes a collection, from open_collection, or a sample of one.")
    if options.span or options.normalisation != "unit":
        raise VarstarError("A wavelength range and a normalisation apply to spectra alone.")
    collection = source.collection if isinstance(source, Sample) else source
    sample = collection.select(classes=options.classes)
    sample = sample & source if isinstance(source, Sample) else sample
    return sparse_curves(sample, Options(method=method).method, options, progress=progress)


def sparse_spectra(
    collection: SpectraCollection, options: SparseOptions, *, progress: Progress = silent
) -> SparseSpectra:
    sample = SpectraSample(collection, options.resolved(collection))
    mean, factor = sample.covariance(np.arange(len(sample.rows)), options.components)
    shared = _fit(factor, sample.options, sample.notes(), progress)
    count = int(sample.fitted.sum())
    return SparseSpectra(count=count, axis=sample.wavelength, mean=mean, sample=sample, **shared)


def sparse_curves(
    sample: Sample, method: Method, options: SparseOptions, *, progress: Progress = silent
) -> SparseCurves:
    require_stars(sample, options.components + 1, "DCPCA")
    moments = moments_of(_curves(sample, method, progress))
    factor = covariance_factor(moments.scatter / (moments.count - 1), moments.count)
    shared = _fit(factor, options, list(sample.notes), progress)
    return SparseCurves(
        count=len(sample), axis=PHASES, mean=moments.mean, sample=sample, method=method, **shared
    )


def _fit(
    factor: np.ndarray, options: SparseOptions, notes: list[str], progress: Progress
) -> dict[str, Any]:
    paths = sparse_paths(factor, options.components, start=options.start, progress=progress)
    pca, explained = dense_components(factor, options.components)
    # PCA's signs are arbitrary, so each vector is turned to lie with the step most like it.
    for vector, path in zip(pca, paths, strict=True):
        vector *= np.copysign(1, max(path.vectors @ vector, key=abs))
    caveats = [text for number, path in enumerate(paths, 1) if (text := path.caveat(number))]
    return {
        "options": options,
        "factor": factor,
        "paths": paths,
        "pca": pca,
        "pca_explained": explained,
        "notes": (*caveats, *notes),
    }


def _curves(sample: Sample, method: Method, progress: Progress) -> Iterator[np.ndarray]:
    matrix = sample.collection.matrix(method)
    for start in range(0, len(sample), _CHUNK):
        yield matrix[sample.rows[start : start + _CHUNK]]
        progress("Reading curves", min(start + _CHUNK, len(sample)), len(sample))
