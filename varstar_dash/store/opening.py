"""Opening a collection by name. Cheap enough for every request, and always current."""

import copyreg
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from varstar_dash.errors import VarstarError
from varstar_dash.store.manifest import Kind
from varstar_dash.store.pointer import Pointer, read_manifest
from varstar_dash.store.registry import read_current

if TYPE_CHECKING:
    from varstar_dash.store.collection import Collection
    from varstar_dash.store.spectra import SpectraCollection

_CONTENTS = {"curves": "light curves", "spectra": "spectra"}


def open_collection(name: str) -> "Collection | SpectraCollection":
    """Open the collection of light curves or spectra that has this name."""
    return read_current(name, _opened().get)


def open_curves(name: str) -> "Collection":
    """Open a collection of light curves."""
    return cast("Collection", _open_kind(name, "curves"))


def open_spectra(name: str) -> "SpectraCollection":
    """Open a collection of spectra."""
    return cast("SpectraCollection", _open_kind(name, "spectra"))


def reopen(name: str, key: str) -> "Collection | SpectraCollection":
    """Open what a pickle refers to, unless its name now stands for other data."""
    collection = open_collection(name)
    if collection.key != key:
        raise VarstarError(f"The collection {name!r} has been replaced. Start again from it.")
    return collection


def _open_kind(name: str, kind: Kind) -> "Collection | SpectraCollection":
    collection = open_collection(name)
    if collection.manifest.kind != kind:
        raise VarstarError(
            f"The collection {name!r} holds {_CONTENTS[collection.manifest.kind]}, and this needs "
            f"{_CONTENTS[kind]}. `varstar-dash list` shows the kind of each."
        )
    return collection


class _Opened:
    """This process's open collections. A deleted one is let go, since its maps hold disk space."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_folder: dict[Path, Collection | SpectraCollection] = {}

    def get(self, pointer: Pointer) -> "Collection | SpectraCollection":
        with self._lock:
            self._by_folder = {f: c for f, c in self._by_folder.items() if f.exists()}
            if pointer.folder not in self._by_folder:
                loaded = self._by_folder[pointer.folder] = _load(pointer)
                copyreg.pickle(type(loaded), lambda one: (reopen, (one.name, one.key)))
            return self._by_folder[pointer.folder]


@cache
def _opened() -> _Opened:
    return _Opened()


def _load(pointer: Pointer) -> "Collection | SpectraCollection":
    manifest = read_manifest(pointer)
    if manifest.kind == "spectra":
        from varstar_dash.store.spectra import SpectraCollection

        return SpectraCollection(pointer.folder, manifest)
    from varstar_dash.store.collection import Collection

    return Collection(pointer.folder, manifest)
