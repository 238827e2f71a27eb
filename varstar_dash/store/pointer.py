"""From a name to the folder that it stands for.

    $VARSTAR_HOME/collections/NAME/current.json     the pointer: a folder and its manifest's hash
                                  /ID.xxxxxxxx/     the published files, never changed
                                  /building/        an import under way, which holds building.lock

A collection exists exactly when its pointer does. Reading takes no lock and writes nothing.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import orjson

from varstar_dash.errors import VarstarError
from varstar_dash.store.home import home
from varstar_dash.store.manifest import FORMAT, Manifest

POINTER = "current.json"
MANIFEST = "manifest.json"
README = "README.txt"
VERSION_FOLDER = re.compile(r"[0-9a-f]{16}\.[0-9a-f]{8}")
_NAME = re.compile(r"\w[\w.+-]{0,63}")


@dataclass(frozen=True)
class Pointer:
    """A published folder, and the SHA-256 of its manifest."""

    folder: Path
    checksum: str

    def to_json(self) -> bytes:
        """Return the pointer file's contents."""
        return orjson.dumps({"format": FORMAT, "folder": self.folder.name, "sha256": self.checksum})


def root() -> Path:
    """Return the folder that holds every collection."""
    folder = home()
    if not os.access(folder, os.X_OK) and folder.is_dir():
        raise VarstarError(
            f"The home folder {folder} is private to another account. Ask its owner to share it, "
            "or set VARSTAR_HOME to a folder of your own."
        )
    return folder / "collections"


def names() -> list[str]:
    """Return the names of the published collections, readable or not."""
    return sorted((path.parent.name for path in root().glob(f"*/{POINTER}")), key=str.casefold)


def place(name: str) -> Path:
    """Return the folder for a name. Letter case does not tell names apart."""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise VarstarError(
            f"{str(name)[:80]!r} cannot name a collection. Use up to 64 letters, digits and the "
            "signs _ - + . and begin with a letter or a digit."
        )
    path = root() / name
    if path.exists():
        return path
    return next((p for p in root().glob("*") if p.name.casefold() == name.casefold()), path)


def published(name: str) -> Path:
    """Return the pointer file of a name that is in use, whether or not it can be read."""
    path = place(name) / POINTER
    if not path.exists():
        raise missing(name)
    return path


def missing(name: str) -> VarstarError:
    """Return the error for a name that is not in use."""
    known = names()
    cure = (
        f"The collections are: {', '.join(known)}."
        if known
        else "Make one with `varstar-dash demo`, `varstar-dash fetch` or `varstar-dash import`."
    )
    return VarstarError(f"There is no collection named {name!r}. {cure}")


def damaged(name: str, fault: str) -> VarstarError:
    """Return the error for a collection whose files are not as they were written."""
    return VarstarError(
        f"The collection {name!r} is damaged: {fault}. Build it again with --replace, or delete "
        f"it with `varstar-dash remove {name}`."
    )


def read_pointer(folder: Path) -> Pointer:
    """Read the pointer in a name's folder."""
    try:
        fields = orjson.loads((folder / POINTER).read_bytes())
        version = int(fields["format"])
        if version == FORMAT and VERSION_FOLDER.fullmatch(fields["folder"]):
            return Pointer(folder / fields["folder"], str(fields["sha256"]))
    except (FileNotFoundError, NotADirectoryError):
        raise missing(folder.name) from None
    except (ValueError, KeyError, TypeError):
        version = FORMAT
    if version > FORMAT:
        raise VarstarError(
            f"The collection {folder.name!r} has format {version}, and this release of "
            f"varstar-dash reads format {FORMAT}. Upgrade varstar-dash to open it."
        )
    raise damaged(folder.name, f"{POINTER} cannot be read")


@lru_cache(maxsize=64)
def read_manifest(pointer: Pointer) -> Manifest:
    """Read and check the manifest of a published folder."""
    name = pointer.folder.parent.name
    try:
        text = (pointer.folder / MANIFEST).read_bytes()
    except FileNotFoundError:
        raise damaged(name, f"{MANIFEST} is missing") from None
    if hashlib.sha256(text).hexdigest() != pointer.checksum:
        raise damaged(name, f"{MANIFEST} has changed")
    fields = orjson.loads(text)
    # The folder gives the name, so a collection can be copied or renamed like any folder.
    return Manifest(**{**fields, "name": name, "citations": tuple(fields["citations"])})
