"""Writing a file so that no other is lost, and a failure leaves the old one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from varstar_dash.errors import VarstarError


def expanded(path: Path) -> Path:
    """Expand `~` as a shell does, which leaves a name such as `~star.csv` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def require_writable(path: Path, *, replace: bool) -> None:
    """Refuse a path that cannot be written, or is taken and not to be replaced."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise VarstarError(f"Cannot write {path}: there is no folder {folder}.")
    if path.is_file() and not replace:
        raise VarstarError(f"{path} exists. Choose another name, or add --replace to overwrite it.")
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        raise VarstarError(f"Cannot write {path}: you have no permission. Choose another place.")


def is_same_file(one: Path, other: Path) -> bool:
    """Tell whether two paths lead to one file, which need not exist yet."""
    try:
        one, other = expanded(one).resolve(), expanded(other).resolve()
        return one == other or one.samefile(other)
    except (OSError, RuntimeError):  # one of them is missing, or is no path at all
        return False


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place, and the permissions, of `path` once it is complete."""
    target = path.resolve()
    partial = target.with_name(f".{uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
        partial.replace(target)
    except OSError as error:
        raise VarstarError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)
