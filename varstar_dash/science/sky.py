"""Matching two lists of positions on the sky."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from varstar_dash.science.threads import in_parallel

Positions = tuple[np.ndarray, np.ndarray]
"""RA and Dec in degrees."""

_ARCSEC = np.pi / 180 / 3600
_PIECE = 65_536
_NONE, _SEVERAL = -1, -2
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


@dataclass(frozen=True, eq=False)
class SkyMatch:
    """Where each of a table's n rows lies among the stars. Each array is (n,)."""

    star: np.ndarray
    """The nearest star within the radius, or -1."""
    separation: np.ndarray
    """From that star in arcseconds, or NaN."""
    contested: np.ndarray
    """Whether the row is near a second star too, or its star near a row that is."""


def match_positions(rows: Positions, stars: Positions, radius: float) -> SkyMatch:
    """Find the star within `radius` arcseconds of each row.

    A position with a NaN matches nothing. Distances are chords between unit vectors, so
    RA 0° and the poles are places like any other.
    """
    placed = np.flatnonzero(np.isfinite(stars[0] + stars[1]))
    reach = 2 * np.sin(radius * _ARCSEC / 2)
    index = _StarIndex(_unit_vectors(stars[0][placed], stars[1][placed]), reach)
    ra, dec = rows
    star, chord = np.full(len(ra), -1), np.full(len(ra), np.nan)
    contested = np.zeros(len(ra), bool)

    def search(start: int) -> None:
        part = slice(start, start + _PIECE)
        at = start + np.flatnonzero(np.isfinite(ra[part] + dec[part]))
        found, chords = index.nearest(_unit_vectors(ra[at], dec[at]))
        near, second = (chords <= reach).T
        star[at[near]], chord[at[near]] = placed[found[near]], chords[near, 0]
        contested[at[second]] = True

    in_parallel(search, range(0, len(ra), _PIECE))
    if contested.any():
        torn = KDTree(_unit_vectors(ra[contested], dec[contested]), balanced_tree=False)
        claimed = np.isfinite(torn.query(index.vectors, distance_upper_bound=reach)[0])
        contested |= np.isin(star, placed[claimed])
    return SkyMatch(star, _arcseconds(chord), contested)


class _StarIndex:
    """Space is cut into cubes, and a hash table names the star within reach of each cube.

    Most cubes have one or none, so that only rows in the others need the slower k-d tree.
    """

    def __init__(self, vectors: np.ndarray, reach: float) -> None:
        self.vectors, self._reach = vectors, reach
        self._tree = KDTree(vectors, balanced_tree=False)
        self._bits = min(len(vectors).bit_length() + 5, 24)
        corners = product((-reach, reach), repeat=3)
        slots = np.array([self._slots(vectors + corner) for corner in corners])
        self._star = np.full(2**self._bits, _NONE, np.int32)
        self._star[slots] = stars = np.arange(len(vectors))
        self._star[slots[self._star[slots] != stars]] = _SEVERAL

    def nearest(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each vector's nearest star, and the (n, 2) chords to it and to the next.

        They mean nothing beyond reach, except that the chord is then longer than it.
        """
        star, chords = self._star[self._slots(vectors)], np.full((len(vectors), 2), np.inf)
        one, several = np.flatnonzero(star >= 0), np.flatnonzero(star == _SEVERAL)
        chords[one, 0] = np.linalg.norm(vectors[one] - self.vectors[star[one]], axis=1)
        chords[several], found = self._tree.query(
            vectors[several], 2, distance_upper_bound=self._reach
        )
        star[several] = found[:, 0]
        return star, chords

    def _slots(self, vectors: np.ndarray) -> np.ndarray:
        cubes = ((vectors + 2) / max(8 * self._reach, 1e-9)).astype(np.uint64)
        return (cubes @ _MULTIPLIERS >> np.uint64(64 - self._bits)).astype(np.intp)


def separations(first: Positions, second: Positions) -> np.ndarray:
    """Return the arcseconds from each position to its counterpart."""
    return _arcseconds(np.linalg.norm(_unit_vectors(*first) - _unit_vectors(*second), axis=1))


def _arcseconds(chord: np.ndarray) -> np.ndarray:
    return 2 * np.arcsin(np.minimum(chord / 2, 1)) / _ARCSEC


def _unit_vectors(ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    ra, dec = np.radians(ra), np.radians(dec)
    across = np.cos(dec)
    return np.column_stack([across * np.cos(ra), across * np.sin(ra), np.sin(dec)])
