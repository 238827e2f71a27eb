"""The columns that one of our exports describes, given back as they were."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from varstar_dash.formats.tables.cells import Table
from varstar_dash.sources.pipeline.star_table import OwnColumns
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.adding import define, keep_joined
from varstar_dash.store.columns.description import Column, own_column
from varstar_dash.store.columns.reading import NULLABLE
from varstar_dash.store.columns.workspace import Workspace
from varstar_dash.store.home import home
from varstar_dash.words import listed


@dataclass(frozen=True)
class Exported:
    """`stored` were the collection's own and `added` its workspace's.

    `superseded` were added too, but the workspace that awaits them has such names already.
    """

    stored: list[Column]
    added: list[Column]
    superseded: list[str]

    @classmethod
    def of(cls, about: Mapping[str, Any], table: Table, name: str) -> "Exported":
        """Read what an export says of its `table`, for an import as `name`."""
        stored, added = (
            [
                own_column(**e)
                for e in about.get(key, ())
                if e["formula"] or e["name"] in table.columns
            ]
            for key in ("columns", "added")
        )
        workspace = Workspace(home(), name)
        there = workspace.entries(workspace.state())
        superseded = [column.name for column in added if column.name in there]
        return cls(stored, [column for column in added if column.name not in there], superseded)

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in [*self.stored, *self.added]), *self.superseded]

    @property
    def notes(self) -> dict[str, str]:
        label = "Added columns kept as they were here, in place of the export's"
        return {label: listed(self.superseded)} if self.superseded else {}

    def own(self, table: Table, *, same_bands: bool) -> OwnColumns:
        """What was measured holds only while the curves come from the `same_bands`."""
        kept = [column for column in self.stored if same_bands or column.origin != "measured"]
        return {column: _values(table, column) for column in kept}

    def add_to(self, collection: Collection, ids: pd.Series, table: Table) -> None:
        """Join the joined columns of `table`, whose rows are `ids`, and define the formulas."""
        if joined := [column for column in self.added if not column.formula]:
            values = {column.name: _values(table, column) for column in joined}
            keep_joined(collection, pd.DataFrame({"id": ids, **values}), joined)
        for column in self.added:
            if column.formula:
                define(collection, column.name, column.formula)


def _values(table: Table, column: Column) -> pd.Series:
    return table.cells[column.name].to_pandas(types_mapper=NULLABLE.get)
