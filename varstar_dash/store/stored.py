"""What collections of every kind share."""

from pathlib import Path

from varstar_dash.store.manifest import Manifest


class Stored:
    """An opened collection.

    A subclass reads or maps every file when it is made, so that it stays usable after the
    collection is replaced or removed. It is pickled as its name and content id.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest

    @property
    def name(self) -> str:
        """What the user calls it."""
        return self.manifest.name

    @property
    def key(self) -> str:
        """The content id, which changes whenever the data do."""
        return self.manifest.content_id

    @property
    def simulated(self) -> bool:
        """Whether the data are made up."""
        return self.manifest.simulated

    def __len__(self) -> int:
        return self.manifest.total

    def __repr__(self) -> str:
        mark = "simulated " if self.simulated else ""
        return f"<{type(self).__name__} {self.name!r}: {len(self):,} {mark}{self.manifest.noun}>"
