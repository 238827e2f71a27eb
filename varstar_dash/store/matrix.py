"""A matrix of curves on disk, with the moments of its large blocks."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from varstar_dash.science.components.moments import Moments, moments_of
from varstar_dash.science.folding import PIXELS, Method

_LEAST_FOR_MOMENTS = 2000
"""Below this many stars, the curves are smaller than their moments."""
_HEADER_BYTES = 128
_ROW_BYTES = 4 * PIXELS
_PASS_ROWS = 4096


@dataclass(frozen=True)
class Block:
    """The rows `start:stop`, which hold all the stars of one class in one galaxy."""

    galaxy: str
    star_class: str
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start


def blocks_of(stars: pd.DataFrame) -> tuple[Block, ...]:
    """Find the blocks of a table that is sorted by its categorical `galaxy` and `class`."""
    galaxy, star_class = stars["galaxy"].array, stars["class"].array
    changes = np.flatnonzero(np.diff(galaxy.codes) | np.diff(star_class.codes)) + 1
    return tuple(
        Block(galaxy[start], star_class[start], start, stop)
        for start, stop in pairwise([0, *changes.tolist(), len(stars)])
        if stop > start
    )


def matrix_file(method: Method) -> str:
    """Name the (n, 1000) float32 array of curves."""
    return f"{method}.npy"


def moments_file(method: Method) -> str:
    """Name the (large blocks, 1001, 1000) float64 array: each block's mean, then its scatter."""
    return f"{method}-moments.npy"


def read_moments(folder: Path, method: Method, blocks: Sequence[Block]) -> dict[Block, Moments]:
    """Map the moments of the blocks that have them."""
    stored = np.asarray(np.load(folder / moments_file(method), mmap_mode="r"))
    large = [block for block in blocks if len(block) >= _LEAST_FOR_MOMENTS]
    return {b: Moments(len(b), m[0], m[1:]) for b, m in zip(large, stored, strict=True)}


def write_rows(file: BinaryIO, slots: np.ndarray, curves: np.ndarray) -> None:
    """Write (n, 1000) float32 curves at their slots, which may come in any order.

    Plain writes, not a memory map: on a full disk they raise, where a map would crash.
    """
    for start, stop in _runs(slots):
        file.seek(_HEADER_BYTES + int(slots[start]) * _ROW_BYTES)
        file.write(curves[start:stop].data)


def finish_matrix(folder: Path, method: Method, slots: np.ndarray, blocks: Sequence[Block]) -> None:
    """Move the rows at the ascending `slots` together, in place, and store the moments."""
    large = [block for block in blocks if len(block) >= _LEAST_FOR_MOMENTS]
    with (folder / matrix_file(method)).open("r+b") as file:
        for start in range(0, len(slots), _PASS_ROWS):
            part = slots[start : start + _PASS_ROWS]
            if part[-1] != start + len(part) - 1:
                write_rows(file, start + np.arange(len(part)), read_rows(file, part))
        file.truncate(_HEADER_BYTES + len(slots) * _ROW_BYTES)
        file.seek(0)
        _write_header(file, "<f4", (len(slots), PIXELS))
        file.flush()
        with (folder / moments_file(method)).open("wb") as out:
            _write_header(out, "<f8", (len(large), PIXELS + 1, PIXELS))
            for block in large:
                moments = moments_of(
                    read_rows(file, np.arange(start, min(start + _PASS_ROWS, block.stop)))
                    for start in range(block.start, block.stop, _PASS_ROWS)
                )
                out.write(moments.mean.data)
                out.write(moments.scatter.data)


def _runs(slots: np.ndarray) -> Iterator[tuple[int, int]]:
    """Split positions where the slots stop being consecutive."""
    breaks = np.flatnonzero(np.diff(slots) != 1) + 1
    return pairwise([0, *breaks.tolist(), len(slots)] if len(slots) else [])


def read_rows(file: BinaryIO, slots: np.ndarray) -> np.ndarray:
    """Read the curves at `slots`. Unlike a map's pages, they leave memory once used."""
    file.flush()
    curves = np.empty((len(slots), PIXELS), np.float32)
    for start, stop in _runs(slots):
        offset = _HEADER_BYTES + int(slots[start]) * _ROW_BYTES
        os.preadv(file.fileno(), [curves[start:stop].data], offset)
    return curves


def _write_header(file: BinaryIO, dtype: str, shape: tuple[int, ...]) -> None:
    np.lib.format.write_array_header_1_0(
        file, {"descr": dtype, "fortran_order": False, "shape": shape}
    )
    assert file.tell() == _HEADER_BYTES
