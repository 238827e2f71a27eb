"""Which star each row of a user's table describes: by id if it has ours, else by position."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from varstar_dash.errors import VarstarError
from varstar_dash.formats.catalogue import read_positions
from varstar_dash.formats.curves.columns import aliases
from varstar_dash.formats.tables.cells import Table, column_key, match_names
from varstar_dash.science.rows import spread
from varstar_dash.science.sky import Positions, match_positions, separations
from varstar_dash.store.collection import Collection
from varstar_dash.words import counted, listed, shorten

MatchBy = Literal["id", "position"]

WIDEST_RADIUS = 3600
_SAME_STAR = 60
"""Arcseconds. Ids that mostly put a row farther than this from its star are another list's."""
_SAMPLED = 1000
_SHORT_NUMBER = r"^[0-9]{1,9}(\.0)?$"
_FRACTION = r"^[-+]?[0-9]*[.,][0-9]*[1-9][0-9]*$"
_OGLE_ID = r"(?i)^(?:OGLE[-_ ]*)?([a-z]+)[-_ ]([a-z0-9]+)[-_ ]0*([0-9]+)$"


@dataclass(frozen=True, eq=False)
class RowMatches:
    """The arrays have an entry for each row of the table."""

    star: np.ndarray
    """A row of the collection, or -1."""
    ambiguous: np.ndarray
    separation: np.ndarray | None = None
    """In arcseconds, for a match by position."""
    id_column: str | None = None
    notes: tuple[str, ...] = ()


def match_rows(
    collection: Collection, table: Table, radius: float, by: MatchBy | None, id_column: str | None
) -> RowMatches:
    """Match by `id_column`, or `by` one way only, or else by whichever the table allows."""
    if by not in (None, "id", "position") or (by == "position" and id_column):
        raise VarstarError("Match by id or by position, and name an id column only for the first.")
    if not 0 < radius <= WIDEST_RADIUS:
        raise VarstarError(f"The radius is from 0 to {WIDEST_RADIUS:,} arcseconds, not {radius}.")
    ids = pa.chunked_array(pa.array(collection.column("id"), pa.large_string())).combine_chunks()
    if id_column:
        column = table.require(id_column)
        return _by_id(table, column, _stars_named(table.strings(column), ids))
    found = {} if by == "position" else _columns_with_ids(table, ids)
    doubts = {column: _doubt(collection, table, column, star) for column, star in found.items()}
    if sure := [column for column, doubt in doubts.items() if not doubt]:
        return _by_id(table, sure[0], found[sure[0]])
    notes = [*doubts.values()][:1]
    if by != "id" and _has_positions(collection) and (positions := read_positions(table)):
        match = match_positions(positions, _positions(collection), radius)
        ambiguous = match.contested | _repeats(table, match.star)
        if unplaced := int(np.isnan(positions[0] + positions[1]).sum()):
            notes.append(f"{table.name} has no position in {counted(unplaced, 'row')}.")
        return RowMatches(match.star, ambiguous, match.separation, notes=tuple(notes))
    no_ids = f"No column of {table.name} has the ids of {collection.name}, such as {ids[0]}."
    no_positions = f"The stars of {collection.name} have no positions."
    if _has_positions(collection):
        no_positions = f"It needs columns called RA and Dec, and has {listed(table.columns)}."
    reasons = {"id": notes or [no_ids], "position": [no_positions]}
    why = reasons[by] if by else [*reasons["id"], no_positions]
    raise VarstarError(" ".join([f"{table.name} cannot be matched.", *why]))


def _by_id(table: Table, column: str, star: np.ndarray) -> RowMatches:
    return RowMatches(star, _repeats(table, star), id_column=column)


def _repeats(table: Table, star: np.ndarray) -> np.ndarray:
    """Return the rows whose star has another row that says something else."""
    found = np.flatnonzero(star >= 0)
    shared = found[np.bincount(star[found])[star[found]] > 1]
    cells = table.cells.take(shared).to_pandas(types_mapper=pd.ArrowDtype)
    distinct = star[shared[~cells.astype("str").duplicated().to_numpy()]]
    return np.isin(star, distinct[np.bincount(distinct)[distinct] > 1])


def _columns_with_ids(table: Table, ids: pa.Array) -> dict[str, np.ndarray]:
    """Return each row's star by each column that has any of our `ids`, the fullest first."""
    sampled = table.take(spread(len(table), _SAMPLED))
    found, rough_ids = {}, None
    for column in table.columns:
        sample = sampled.strings(column)
        has_ids = _any(pc.is_in(pc.replace_substring_regex(sample, r"\.0$", ""), ids))
        if not has_ids and _any(pc.match_substring_regex(sample, _FRACTION)):
            continue
        has_ids = has_ids or _any(pc.is_in(table.strings(column), ids))
        if not has_ids and _any(pc.match_substring_regex(sample, r"\pL")):
            rough_ids = _rough(ids) if rough_ids is None else rough_ids
            has_ids = _any(pc.is_in(rough_ids, _rough(sample)))
        if has_ids and (star := _stars_named(table.strings(column), ids)).max() >= 0:
            found[column] = star
    return dict(sorted(found.items(), key=lambda item: -len(np.unique(item[1][item[1] >= 0]))))


def _stars_named(cells: pa.ChunkedArray, ids: pa.Array) -> np.ndarray:
    """Return each cell's star. An OGLE id may lack its prefix or zeros, as journals print it."""
    star = pc.fill_null(pc.index_in(cells, ids), -1).to_numpy().astype(np.intp)
    if (star < 0).any():
        known = _unpadded(ids).to_pandas()
        known = known.mask(known.duplicated(keep=False), ids.to_pandas())
        loose = match_names(_unpadded(cells).to_pylist(), known.tolist())
        star = np.where(star < 0, loose, star)
    return star


def _doubt(collection: Collection, table: Table, column: str, star: np.ndarray) -> str:
    """Say why a column may hold our ids by chance, as a row counter or another numbering does."""
    rows = np.flatnonzero(star >= 0)
    cells = table.strings(column).take(rows)
    are_numbers = pc.all(pc.match_substring_regex(cells, _SHORT_NUMBER)).as_py()
    is_called_id = column_key(column) in map(column_key, aliases()["catalogue"]["id"])
    start = f"Its column {shorten(column)} has {counted(len(rows), 'id')} of {collection.name}, but"
    cure = "To match on it all the same, name it as the id column."
    if is_called_id and not are_numbers:
        return ""
    if len(apart := _apart(collection, table.take(rows), star[rows])):
        is_far = np.median(apart) > _SAME_STAR
        return f"{start} those rows lie elsewhere on the sky. {cure}" if is_far else ""
    if not are_numbers:
        return ""
    numbers, given = np.unique(cells.cast(pa.float64())), len(table.strings(column).unique())
    if is_called_id:
        is_sure = 2 * len(numbers) >= min(given, len(collection))
    else:
        is_sure = 2 * len(numbers) >= given and np.ptp(numbers) > 10 * len(collection)
    return "" if is_sure else f"{start} such numbers can agree by chance. {cure}"


def _apart(collection: Collection, table: Table, star: np.ndarray) -> np.ndarray:
    """Return the arcseconds from each row to its `star`, where both have a position."""
    ra, dec = _positions(collection)
    with suppress(VarstarError):  # a match by id needs no positions
        if positions := read_positions(table):
            apart = separations(positions, (ra[star], dec[star]))
            return apart[np.isfinite(apart)]
    return np.empty(0)


def _unpadded(ids: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.replace_substring_regex(ids, _OGLE_ID, r"\1-\2-\3")


def _rough(ids: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Drop whatever two spellings of an id may differ in, and more, quickly."""
    ids = pc.utf8_lower(ids)
    for part in ("ogle", "0", " ", "-", "_"):
        ids = pc.replace_substring(ids, part, "")
    return ids


def _any(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())


def _positions(collection: Collection) -> Positions:
    return collection.column("ra").to_numpy(), collection.column("dec").to_numpy()


def _has_positions(collection: Collection) -> bool:
    return bool(collection.column("ra").notna().any())
