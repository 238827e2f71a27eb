"""A collection of spectra on one grid."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from varstar_dash.classes import in_order
from varstar_dash.errors import VarstarError
from varstar_dash.science.spectra.grid import Range, grid, grid_pixels
from varstar_dash.store.manifest import Manifest, Origin
from varstar_dash.store.registry import staging
from varstar_dash.store.stored import Stored
from varstar_dash.words import spelt

CV = "CV"
SPECTRUM_CLASSES = (CV, "STAR", "GALAXY", "QSO")
_SDSS_RANGE = (3800.0, 9200.0)


class SpectraCollection(Stored):
    """`spectra` has a row for each: id, class, subclass, object, and where these came from.

    `span` is the range (Å) that was asked for at import, and that every spectrum covers well.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(folder, manifest)
        self.spectra = pd.read_parquet(folder / "spectra.parquet")
        self.span: Range = tuple(json.loads((folder / "span.json").read_text()))
        self._flux = np.load(folder / "flux.npy", mmap_mode="r")

    @property
    def classes(self) -> list[str]:
        return in_order(self.manifest.counts, SPECTRUM_CLASSES)

    def wavelength(self, span: Range | None = None) -> np.ndarray:
        """Return the grid, in vacuum Å."""
        return grid(span or self.span)

    def flux(self, span: Range | None = None) -> np.ndarray:
        """Return (spectra, pixels) in each file's own units; NaN beyond a spectrum's ends."""
        stored = stored_span(self.span)
        pixels, held = grid_pixels(span or self.span), grid_pixels(stored)
        if pixels[0] < held[0] or pixels[-1] > held[-1]:
            raise VarstarError(
                f"{self.name} holds {stored[0]:g}–{stored[1]:g} Å. Choose a range within that, or "
                "import the spectra again with --range."
            )
        return self._flux[:, pixels[0] - held[0] : pixels[-1] - held[0] + 1]

    def find(self, id: str) -> int:
        """Return the row of the spectrum with this id."""
        rows = np.flatnonzero(self.spectra["id"] == id)
        if not len(rows):
            raise VarstarError(f"{self.name} has no spectrum called {id[:80]!r}.")
        return int(rows[0])

    def known_classes(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return `names`, given in any letter case, as the collection spells and orders them."""
        wanted = spelt(names, self.classes, owner=self.name, what="class")
        if not wanted:
            raise VarstarError(f"{self.name} needs a class. Choose from {', '.join(self.classes)}.")
        return tuple(in_order(wanted, self.classes))


def stored_span(span: Range) -> Range:
    """Pixels beyond `span` are kept, so that the range can be widened without a new import."""
    return min(span[0], _SDSS_RANGE[0]), max(span[1], _SDSS_RANGE[1])


def publish_spectra(
    name: str,
    spectra: pd.DataFrame,
    flux: Sequence[np.ndarray],
    *,
    span: Range,
    origin: Origin,
    replace: bool,
    left_out: Mapping[str, Sequence[str]],
) -> None:
    """Store `flux`, one array on the grid of `stored_span(span)` for each row of `spectra`."""
    counts = spectra["class"].value_counts()
    with staging(name, replace=replace) as stage:
        spectra.to_parquet(stage.folder / "spectra.parquet", index=False)
        np.save(stage.folder / "flux.npy", np.asarray(flux, dtype=np.float32))
        (stage.folder / "span.json").write_text(json.dumps([float(end) for end in span]))
        stage.publish(
            kind="spectra",
            origin=origin,
            counts={name: int(counts[name]) for name in in_order(counts.index, SPECTRUM_CLASSES)},
            left_out=left_out,
        )
