"""The headers of a Parquet file's pages. Arrow goes by these, whatever totals the footer gives."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow.parquet as pq

# Numbers from parquet.thrift.
_UNPACKED, _PACKED, _DATA, _DICTIONARY, _DATA_V2 = 2, 3, 5, 7, 8
_DELTA_BYTE_ARRAY = 7
_TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 1, 2, 4, 5, 6, 8, 12


class PageHeader(NamedTuple):
    size: int  # bytes, once decompressed
    values: int
    is_dictionary: bool
    has_prefixes: bool  # each text may repeat the start of the last


def pages(data: bytes, chunk: pq.ColumnChunkMetaData) -> Iterator[PageHeader]:
    """Yield the pages of one column in one row group."""
    at, seen = chunk.data_page_offset, 0
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < at:
        at = chunk.dictionary_page_offset
    while seen < chunk.num_values:
        header, at = _struct(data, at)
        [kind] = header.keys() & {_DATA, _DICTIONARY, _DATA_V2}
        values, encoding = header[kind][1], header[kind][4 if kind == _DATA_V2 else 2]
        yield PageHeader(
            header[_UNPACKED], values, kind == _DICTIONARY, encoding == _DELTA_BYTE_ARRAY
        )
        at += header[_PACKED]
        seen += 0 if kind == _DICTIONARY else values


def _struct(data: bytes, at: int) -> tuple[dict[int, Any], int]:
    """Read the sizes and inner structures of a Thrift structure in the compact protocol."""
    fields: dict[int, Any] = {}
    number = 0
    while data[at]:
        step, kind = divmod(data[at], 16)
        number, at = number + step, at + 1
        if not step or number > 20:
            raise ValueError("not a page header")
        if kind == _STRUCT:
            fields[number], at = _struct(data, at)
        elif kind in (_I16, _I32, _I64, _BINARY):
            value, at = _varint(data, at)
            fields[number] = value // 2  # the last bit is the sign
            at += value if kind == _BINARY else 0
        elif kind not in (_TRUE, _FALSE):
            raise ValueError("not a page header")
    return fields, at + 1


def _varint(data: bytes, at: int) -> tuple[int, int]:
    length = next(n for n in range(10) if data[at + n] < 128) + 1
    return sum((byte & 127) << 7 * n for n, byte in enumerate(data[at : at + length])), at + length
