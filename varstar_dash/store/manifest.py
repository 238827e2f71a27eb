"""What a collection says about itself."""

from dataclasses import dataclass, field
from typing import Literal

FORMAT = 1
"""Raised whenever an older release would misread a collection."""

Kind = Literal["curves", "spectra"]


@dataclass(frozen=True)
class Origin:
    """Where the data came from, as labelled sentences, and whom to cite for them."""

    provenance: dict[str, str] = field(default_factory=dict)
    citations: tuple[str, ...] = ()
    simulated: bool = False
    readme: str = ""
    """The source's own description, which is kept beside the data."""


@dataclass(frozen=True, repr=False)
class Manifest:
    """The contents of `manifest.json`."""

    name: str
    kind: Kind
    format: int
    content_id: str
    """The same for the same data, whatever its name, its source's path or the workers used."""
    created: str
    """UTC, in ISO 8601."""
    size: int
    """Bytes on disk."""
    simulated: bool
    provenance: dict[str, str]
    citations: tuple[str, ...]
    counts: dict[str, int]
    """Entries by class."""
    left_out: dict[str, list[str]]
    """The ids that are not in the collection, by reason."""
    checksums: dict[str, str]
    """The SHA-256 of each file."""

    @property
    def total(self) -> int:
        """The number of stars or spectra."""
        return sum(self.counts.values())

    @property
    def noun(self) -> str:
        """What `total` counts."""
        return "stars" if self.kind == "curves" else "spectra"

    @property
    def total_left_out(self) -> int:
        """The number of entries left out."""
        return sum(map(len, self.left_out.values()))

    def identity(self) -> dict[str, str]:
        """Return what names these data in the header of an export."""
        return {"collection": self.name, "content_id": self.content_id}

    def __repr__(self) -> str:
        return f"<Manifest of {self.name!r}: {self.total:,} {self.noun}, {self.content_id}>"
