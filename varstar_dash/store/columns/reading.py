"""Every column of a collection at one moment, by name or by expression."""

import difflib
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from varstar_dash.errors import VarstarError
from varstar_dash.science.expression.evaluation import Evaluation
from varstar_dash.science.expression.syntax import parse, quoted
from varstar_dash.store.columns.description import (
    COMPONENT,
    EXPRESSION,
    Column,
    ColumnKind,
    known_bands,
    own_column,
    standard_column,
    standard_columns,
)
from varstar_dash.store.columns.stored import StoredColumns
from varstar_dash.store.columns.workspace import Added, Workspace
from varstar_dash.words import listed, shorten

ABSOLUTE = "M_"
"""Before the name of a magnitude, it names the absolute one."""

Rows = np.ndarray | slice
FitValues = Callable[[str], pd.Series]
"""Gives a column whose origin is "fit" for the rows being read."""


class Columns(Mapping[str, Column]):
    """The descriptions by name. `broken` says why an added column is not among them."""

    def __init__(self, stored: StoredColumns, workspace: Workspace, state: bytes) -> None:
        self.stored, self.state = stored, state
        self.added = workspace.entries(state)
        self.broken: dict[str, str] = {}
        self._described = dict(stored.described)
        self._tables: dict[str, tuple[pa.Buffer, pa.Array]] = {}
        self._values: dict[str, pd.Series] = {}
        for name, added in self.added.items():
            try:
                self._admit(added, workspace)
            except VarstarError as error:
                self.broken[name] = str(error)

    def __iter__(self) -> Iterator[str]:
        return iter(self._described)

    def __len__(self) -> int:
        return len(self._described)

    def __getitem__(self, name: str) -> Column:
        """Also describe any component, and any magnitude as an absolute one."""
        if name in self._described:
            return self._described[name]
        if COMPONENT.fullmatch(name):
            return standard_column(name)
        apparent = self._described.get(name.removeprefix(ABSOLUTE))
        if apparent is None or apparent.kind != "magnitude":
            raise KeyError(name)
        label = f"Absolute {apparent.label}"
        caveat = "" if apparent.name == "W" else ", not corrected for extinction"
        title, needs = f"{label} (mag){caveat}", f"{apparent.needs} or a distance"
        return Column(name, "magnitude", "mag", "fit", label=label, title=title, needs=needs)

    def describe(self, text: str) -> Column:
        """Describe a column, or an expression as if it were one."""
        if self._spelt(text) or text in self.broken:
            return self.named(text)
        expression = parse(text)
        return (
            self.named(self.names_in(text)[0]) if expression.is_name else self._computed(text, text)
        )

    def checked(self, name: str, formula: str) -> Column:
        """Describe a new column, or point at the mistake in its formula."""
        formula = quoted(formula) if self._spelt(formula) else formula
        self.read(formula, slice(0), lambda _: pd.Series([], dtype=float))
        # Spelt exactly, it keeps its meaning when a table brings a `Period` beside `period`.
        spellings = {word: self._spelt(word) or word for word in self.names_in(formula)}
        return self._computed(name, parse(formula).respelt(spellings))

    def names_in(self, formula: str) -> list[str]:
        """Return the columns that a formula names, as it spells them."""
        return parse(formula).names(
            lambda word: bool(name := self._spelt(word)) and self[name].kind == "text"
        )

    def named(self, name: str) -> Column:
        """Find a column. Letter case matters only between two columns, and for a band."""
        if spelt := self._spelt(name):
            return self[spelt]
        if name in self.broken:
            raise VarstarError(f"The column {shorten(name)} cannot be used. {self.broken[name]}")
        offered = [one for one, column in self.items() if column.offered]
        near = [one for one in offered if one.casefold() == name.casefold()]
        near = near or difflib.get_close_matches(name, offered, 1, 0.7)
        cure = f"Did you mean {near[0]}?" if near else f"The columns are {listed(offered, 40)}."
        raise VarstarError(f"There is no column {shorten(name)}. {cure}")

    def read(self, text: str, rows: Rows = slice(None), fit: FitValues | None = None) -> pd.Series:
        """Return a column or an expression, indexed by row. Some need the values of a `fit`."""
        column, index = self.describe(text), self.stored.frame.index
        if not self.follows_fit(column.name):
            return self._whole(column).iloc[rows]
        if fit is None:
            late = next(one for one in self.reads(text).values() if one.origin == "fit")
            if late.kind == "magnitude":
                apparent = quoted(late.name.removeprefix(ABSOLUTE))
                raise VarstarError(
                    f"{late.label} changes with the distances that are chosen. To choose stars by "
                    f"it, give the modulus, as in {apparent} - 18.477."
                )
            raise VarstarError(
                f"{late.label} changes with the fit and its settings, so it cannot be used "
                "before there is one. To choose stars by it, lasso them in a plot."
            )
        known: dict[str, pd.Series] = {}

        def follow(name: str) -> pd.Series:
            if name not in known:
                part = self.describe(name)
                if not self.follows_fit(part.name):
                    known[name] = self._whole(part).iloc[rows]
                elif part.formula:
                    known[name] = Evaluation(parse(part.formula), follow, whole=False).result(
                        len(chosen)
                    )
                else:
                    known[name] = fit(part.name)
            return known[name]

        chosen = index[rows]
        return follow(column.name).set_axis(chosen).rename(column.name)

    def reads(self, *texts: str) -> dict[str, Column]:
        """Return every column that these names or expressions use, however indirectly."""
        found: dict[str, Column] = {}
        waiting: list[str] = []
        for text in filter(None, texts):
            with suppress(VarstarError):  # whoever reads a mistake is told of it
                waiting += [text] if self._spelt(text) else self.names_in(text)
        while waiting:
            if (name := self._spelt(waiting.pop())) and name not in found:
                column = found[name] = self[name]
                if column.formula:
                    waiting += self.names_in(column.formula)
                elif name not in self._described:  # a component, or an absolute magnitude
                    waiting.append(name.removeprefix(ABSOLUTE))
        return found

    def follows_fit(self, text: str) -> bool:
        return any(column.origin == "fit" for column in self.reads(text).values())

    def stamp(self, *texts: str) -> str:
        """Return what changes with the added columns that `texts` use, and with nothing else."""
        used = [self.added[name] for name in sorted(self.reads(*texts)) if name in self.added]
        return hashlib.sha256(repr(used).encode()).hexdigest()[:16] if used else ""

    @property
    def magnitudes(self) -> list[str]:
        """The apparent magnitudes that some star has."""
        names = dict.fromkeys([*self.stored.bands, *self])
        return [
            name
            for name in names
            if self[name].kind == "magnitude" and self[name].offered and not self.follows_fit(name)
        ]

    def origins(self) -> dict[str, str]:
        """Return each added column's formula or table, for the header of an export."""
        return {
            name: self[name].formula or self[name].origin for name in self.added if name in self
        }

    @property
    def units(self) -> dict[str, str]:
        return {name: column.unit for name, column in self.items() if column.unit}

    @cached_property
    def extra(self) -> list[str]:
        """The bands, then the catalogue's own columns, then the added ones."""
        own = (name for name in self if name not in standard_columns())
        return list(dict.fromkeys([*self.stored.bands, *own]))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The stored columns, and the `extra` ones that need no fit."""
        stored = self.stored.frame
        more = [name for name in self.extra if name not in stored and not self.follows_fit(name)]
        return pd.concat([stored, *map(self.read, more)], axis=1)

    def _admit(self, added: Added, workspace: Workspace) -> None:
        """A replaced collection may have taken a column's name, or lost what it was made from."""
        column = added.column
        if column.name in self._described:
            raise VarstarError("The collection now has its own column of this name.")
        if not added.file:
            column = self.checked(column.name, column.formula)
        elif added.file not in self._tables:
            try:
                content = pa.memory_map(str(workspace.folder / added.file)).read_buffer()
                ids = _from_parquet(content, "id").cast(pa.large_string())
            except (OSError, pa.ArrowException) as error:
                raise VarstarError(
                    "Its file is lost or damaged: attach the table again."
                ) from error
            ours = pa.chunked_array(pa.array(self.stored.frame["id"], pa.large_string()))
            self._tables[added.file] = content, pc.index_in(ours, ids.combine_chunks())
        self._described[column.name] = column

    def _whole(self, column: Column) -> pd.Series:
        name, stored = column.name, self.stored.frame
        if name in stored:
            return stored[name]
        if name in self._values:
            return self._values[name]
        if column.formula in stored:
            values = stored[column.formula]
        elif column.formula:
            values = Evaluation(parse(column.formula), self.read).result(len(stored))
        else:
            content, positions = self._tables[self.added[name].file]
            joined = _from_parquet(content, name).take(positions)
            values = joined.to_pandas(types_mapper=NULLABLE.get)
        if name in self._described:  # a passing expression is not kept
            self._values[name] = values.rename(name)
        return values.rename(name)

    def _computed(self, name: str, formula: str) -> Column:
        """Describe a formula. One that grows just as its magnitudes do is a magnitude too."""
        expression = parse(formula)
        used = [self.named(word) for word in self.names_in(formula) if self._spelt(word)]
        kind: ColumnKind = "flag" if expression.is_condition else "number"
        unit = ""
        if len(used) == 1 and expression.is_name:
            kind, unit = used[0].kind, used[0].unit
        elif kind == "number" and used and all(column.unit == "mag" for column in used):
            names = [column.name for column in used]

            def stand_in(word: str) -> pd.Series:
                column = self.named(word)
                shift = np.array([0, 1, 3]) if column.kind == "magnitude" else np.zeros(3)
                return pd.Series(2.0 ** names.index(column.name) + shift)

            gain = np.diff(Evaluation(expression, stand_in).result(3)) / [1, 2]
            kind = "magnitude" if np.allclose(gain, 1) else "number"
            is_colour = np.allclose(gain, 0) and expression.is_sum
            unit = "mag" if kind == "magnitude" or is_colour else ""
        return own_column(name=name, kind=kind, unit=unit, origin=EXPRESSION, formula=formula)

    def _spelt(self, word: str) -> str:
        """Return the name of the column that `word` means, if it means one."""
        if word in self:
            return word
        key = word.strip().casefold().replace("color", "colour").replace("log-", "log_")
        alike = [key] if key in self else [one for one in self if one.casefold() == key]
        return alike[0] if len(alike) == 1 and alike[0] not in known_bands() else ""


NULLABLE = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype()}


def _from_parquet(content: pa.Buffer, name: str) -> pa.ChunkedArray:
    file = pq.ParquetFile(pa.BufferReader(content))
    return file.read([name], use_threads=False).column(0)
