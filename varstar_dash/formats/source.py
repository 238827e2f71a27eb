"""A user's file as bytes: from disk or an upload, unpacked, and within a size limit."""

import bz2
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from varstar_dash.errors import VarstarError

Source = str | os.PathLike[str] | tuple[str, bytes]
"""A path, or the name and content of an upload."""

CELL_BYTES = 16
"""What even the shortest cell takes in memory while it is being read."""

_MEMORY_PER_BYTE = 4
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": partial(zlib.decompressobj, wbits=31),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": partial(lzma.LZMADecompressor, memlimit=2**28),
}
_DAMAGED = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
_NOT_PADDING = re.compile(rb"[^\0]")
_PIECE = 4096  # bytes; even LZMA makes no more than 30 MB of so few
_MOST_PARTS = 20_000  # bgzip starts one for every 64 kB


class TooLarge(VarstarError):
    """A file is beyond its `Limits`, so there is no use in reading it another way."""


@dataclass(frozen=True)
class Limits:
    """The most that one file may hold, once unpacked."""

    megabytes: int = 50
    rows: int = 2_000_000
    columns: int = 1_000

    def check_size(self, name: str, size: int) -> None:
        if size > self.megabytes * 10**6:
            raise TooLarge(
                f"{name} holds more than {self.megabytes:,} MB, the limit for one file once "
                "unpacked. Split it, or save only the columns that are needed."
            )

    def check_memory(self, name: str, size: float) -> None:
        """Refuse cells that would fill memory: a format may store a repeated value only once."""
        most = _MEMORY_PER_BYTE * self.megabytes
        if size > most * 10**6:
            raise TooLarge(
                f"{name} would unpack to {size / 10**6:,.0f} MB in memory, and the limit for one "
                f"file is {most:,} MB. Split it, or save only the columns that are needed."
            )

    def check_shape(self, name: str, rows: int, columns: int = 0) -> None:
        for count, most, what in (rows, self.rows, "rows"), (columns, self.columns, "columns"):
            if count > most:
                raise TooLarge(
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
    except VarstarError:
        raise
    except _DAMAGED as why:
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


def _decompress(name: str, data: bytes, magic: bytes, most: int) -> bytes:
    """Unpack up to `most` bytes. Files that were joined, or packed in parallel, have many parts."""
    unpacked, at = io.BytesIO(), 0
    for _ in range(_MOST_PARTS):
        part = _DECOMPRESSORS[magic]()
        while not part.eof:
            if not (piece := data[at : at + _PIECE]):
                raise EOFError
            at += len(piece)
            unpacked.write(part.decompress(piece, most - unpacked.tell()))
            if unpacked.tell() >= most:
                return unpacked.getvalue()
        at -= len(part.unused_data)
        if not (following := _NOT_PADDING.search(data, at)):
            return unpacked.getvalue()
        at = following.start()
    raise VarstarError(f"{name} is packed in over {_MOST_PARTS:,} parts. Unpack it first.")


def _unpack(name: str, data: bytes, most: int) -> bytes:
    for magic in _DECOMPRESSORS:
        if data.startswith(magic):
            return _decompress(name, data, magic, most)
    if not data.startswith(b"PK\x03\x04"):
        return data
    if data.count(b"PK\x01\x02") > _MOST_PARTS:
        raise VarstarError(f"{name} is an archive of many files. Unpack it and give the files.")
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
        return _unzip(name, archive, archive.getinfo(members[0]), most)


def _unzip(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int) -> bytes:
    """Unpack up to `most` bytes. Of bzip2 and LZMA, `zipfile` unpacks all that it has taken in."""
    if member.compress_type == zipfile.ZIP_BZIP2:
        member.compress_type, member.file_size = zipfile.ZIP_STORED, member.compress_size
        del member.CRC  # bzip2 has its own
        return _decompress(name, archive.read(member), b"BZh", most)
    unpacked = io.BytesIO()
    with archive.open(member) as file:
        while unpacked.tell() < most and unpacked.write(file.read(_PIECE)):
            pass
    return unpacked.getvalue()
