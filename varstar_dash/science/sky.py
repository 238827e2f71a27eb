"""Matching two lists of positions on the sky."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from varstar_dash.science.threads import in_parallel

Positions = tuple[np.ndarray, np.ndarray]
"""RA and Dec in degrees."""

_ARCSEC = np.pi / 180 / 3600
_PIECE = 65_536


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
    tree = _tree(_unit_vectors(stars[0][placed], stars[1][placed]))
    reach = 2 * np.sin(radius * _ARCSEC / 2)
    ra, dec = rows
    star, chord = np.full(len(ra), -1), np.full(len(ra), np.nan)
    contested = np.zeros(len(ra), bool)

    def search(start: int) -> None:
        part = slice(start, start + _PIECE)
        at = start + np.flatnonzero(np.isfinite(ra[part] + dec[part]))
        chords, found = tree.query(_unit_vectors(ra[at], dec[at]), 2, distance_upper_bound=reach)
        near, second = np.isfinite(chords).T
        star[at[near]], chord[at[near]] = placed[found[near, 0]], chords[near, 0]
        contested[at[second]] = True

    in_parallel(search, range(0, len(ra), _PIECE))
    if contested.any():
        torn = _tree(_unit_vectors(ra[contested], dec[contested]))
        claimed = np.isfinite(torn.query(tree.data, distance_upper_bound=reach)[0])
        contested |= np.isin(star, placed[claimed])
    return SkyMatch(star, _arcseconds(chord), contested)


def separations(first: Positions, second: Positions) -> np.ndarray:
    """Return the arcseconds from each position to its counterpart."""
    return _arcseconds(np.linalg.norm(_unit_vectors(*first) - _unit_vectors(*second), axis=1))


def _arcseconds(chord: np.ndarray) -> np.ndarray:
    return 2 * np.arcsin(np.minimum(chord / 2, 1)) / _ARCSEC


def _unit_vectors(ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    ra, dec = np.radians(ra), np.radians(dec)
    across = np.cos(dec)
    return np.column_stack([across * np.cos(ra), across * np.sin(ra), np.sin(dec)])


def _tree(vectors: np.ndarray) -> KDTree:
    return KDTree(vectors, balanced_tree=False)
