"""The files of a gzipped tar archive, in one pass.

`tarfile` takes longer over a header than the import takes to parse and fit the small file behind
it, and holds the interpreter's lock meanwhile. This reads only a header's name, size and type.
"""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from isal import igzip, isal_zlib

from varstar_dash.errors import VarstarError

_BLOCK = 512
_BUFFER = 1 << 20
_REGULAR, _GNU_NAME, _PAX = b"0\0", ord("L"), ord("x")


def archived_files(
    path: Path, wanted: Callable[[str], bool], *, largest: int
) -> Iterator[tuple[str, bytes | None]]:
    """Yield the name and contents of each wanted file: None if it has over `largest` bytes."""
    try:
        with igzip.open(path) as packed, io.BufferedReader(packed, _BUFFER) as stream:
            long_name = None
            while (header := stream.read(_BLOCK)) != bytes(_BLOCK):
                if header[257:262] != b"ustar":
                    raise ValueError("a header is missing")
                size, kind = int(header[124:136].rstrip(b"\0 "), 8), header[156]
                if size < 0:
                    raise ValueError("a size is negative")
                name, long_name = (long_name or _name(header)).decode(errors="replace"), None
                left = size + -size % _BLOCK
                if kind in (_GNU_NAME, _PAX) and size <= _BUFFER:
                    long_name, left = _long_name(stream.read(left), kind), 0
                elif kind in _REGULAR and wanted(name):
                    if size <= largest:
                        text, left = stream.read(left)[:size], 0
                    yield name, text if size <= largest else None
                for done in range(0, left, _BUFFER):
                    stream.read(min(left - done, _BUFFER))
            while stream.read(_BUFFER):  # gzip's checksum is at the very end
                pass
    except (ValueError, EOFError, igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise VarstarError(
            f"{path} is cut short or is not a gzipped tar archive ({error}). Download it again."
        ) from error


def _name(header: bytes) -> bytes:
    name = header[:100].partition(b"\0")[0]
    has_prefix = header[262] == 0 and header[345] != 0
    return header[345:500].partition(b"\0")[0] + b"/" + name if has_prefix else name


def _long_name(data: bytes, kind: int) -> bytes | None:
    if kind == _GNU_NAME:
        return data.partition(b"\0")[0]
    found = re.search(rb"(?m)^\d+ path=(.*)$", data)
    return found[1] if found else None
