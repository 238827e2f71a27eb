"""A user's file as bytes: from disk or an upload, unpacked, and within a size limit."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from varstar_dash.errors import VarstarError

Source = str | os.PathLike[str] | tuple[str, bytes]
"""A path, or the name and content of an upload."""

_MEMORY_PER_BYTE = 4
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class Limits:
    """The most that one file may hold, once unpacked."""

    megabytes: int = 50
    rows: int = 2_000_000
    columns: int = 1_000

    def check_size(self, name: str, size: int) -> None:
        if size > self.megabytes * 10**6:
            raise VarstarError(
                f"{name} holds more than {self.megabytes:,} MB, the limit for one file once "
                "unpacked. Split it, or save only the columns that are needed."
            )

    def check_memory(self, name: str, size: float) -> None:
        """Refuse cells that would fill memory: a format may store a repeated value only once."""
        most = _MEMORY_PER_BYTE * self.megabytes
        if size > most * 10**6:
            raise VarstarError(
                f"{name} would unpack to {size / 10**6:,.0f} MB in memory, and the limit for one "
                f"file is {most:,} MB. Split it, or save only the columns that are needed."
            )

    def check_shape(self, name: str, rows: int, columns: int = 0) -> None:
        for count, most, what in (rows, self.rows, "rows"), (columns, self.columns, "columns"):
            if count > most:
                raise VarstarError(
                    f"{name} has {count:,} {what}, and the limit for one file is {most:,}. "
                    "Split it, or save only the part that is needed."
                )


ONE_FILE = Limits()
MANY_STARS = Limits(megabytes=500, rows=20_000_000)
NO_LIMITS = Limits(10**9, 10**15, 10**6)


def read_source(source: Source, limits: Limits = ONE_FILE) -> tuple[str, bytes]:
    """Return the name and content of a plain, gzip, bzip2, xz or one-member zip file."""
    most = limits.megabytes * 10**6 + 1
    if isinstance(source, tuple):
        name, data = source
    else:
        path = Path(source)
        name = path.name
        try:
            limits.check_size(name, path.stat().st_size)
            with path.open("rb") as file:
                data = file.read() if path.is_file() else file.read(most)  # a pipe has no size
        except OSError as error:
            raise VarstarError(f"{path} cannot be read: {error.strerror}.") from error
    limits.check_size(name, len(data))
    try:
        data = _unpack(name, data, most)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as why:
        raise VarstarError(
            f"{name} is compressed, but damaged, locked or cut short. Download or pack it again."
        ) from why
    limits.check_size(name, len(data))
    if not data or data.isspace():
        raise VarstarError(f"{name} is empty. Export or download it again.")
    return name, data


def is_web_page(start: bytes) -> bool:
    """Tell whether a file that begins with `start` is HTML, as servers send in place of data."""
    head = start[:2000].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    tags = b"<!doctype html", b"<html", b"<head", b"<body", b"<title", b"<h1", b"<script", b"<div"
    return head.startswith(b"<") and b"<votable" not in head and any(tag in head for tag in tags)


def _unpack(name: str, data: bytes, most: int) -> bytes:
    for magic, opener in _OPENERS.items():
        if data.startswith(magic):
            with opener(io.BytesIO(data)) as file:
                return file.read(most)
    if not data.startswith(b"PK\x03\x04"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [
            member
            for member in archive.namelist()
            if not member.endswith("/") and not member.startswith("__MACOSX")
        ]
        if {"[Content_Types].xml", "mimetype"}.intersection(members):
            raise VarstarError(f"{name} is a spreadsheet or a document. Save the table as CSV.")
        if len(members) != 1:
            raise VarstarError(
                f"{name} is an archive of {len(members)} files. Unpack it and give the files."
            )
        with archive.open(members[0]) as member:
            return member.read(most)
