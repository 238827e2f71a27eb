"""The columns that people add, kept by collection name and star id so that they outlive --replace.

    $VARSTAR_HOME/workspace/NAME/columns.json    each column: its formula, or its file
                                /XXXX.parquet    a joined table: `id`, then its columns

A change is one rename of columns.json. Reading takes no lock and writes nothing.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pandas as pd
from filelock import FileLock

from varstar_dash.errors import VarstarError
from varstar_dash.formats.saving import replacing
from varstar_dash.store.columns.description import Column, own_column
from varstar_dash.store.home import workspace_folder

_INDEX = "columns.json"


@dataclass(frozen=True)
class Added:
    """`file` holds a joined column's values, and is empty for a formula."""

    column: Column
    file: str = ""


class Workspace:
    def __init__(self, home: Path, collection: str) -> None:
        self.folder = workspace_folder(home, collection)

    def state(self) -> bytes:
        """Return bytes that change whenever the added columns do."""
        try:
            return (self.folder / _INDEX).read_bytes()
        except FileNotFoundError:
            return b"[]"

    def entries(self, state: bytes) -> dict[str, Added]:
        try:
            return {e["name"]: Added(own_column(**e), e["file"]) for e in json.loads(state)}
        except (ValueError, KeyError, TypeError) as error:
            raise VarstarError(
                f"{self.folder / _INDEX} is damaged. Restore it from a backup, or delete it to "
                "give up the added columns."
            ) from error

    @contextmanager
    def changing(self) -> Iterator[dict[str, Added]]:
        """Yield the entries to change, while nobody else can. An error changes nothing."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                entries = self.entries(self.state())
                yield entries
                listed = [{**one.column.as_dict(), "file": one.file} for one in entries.values()]
                self._write(_INDEX, json.dumps(listed, indent=1).encode())
                used = {one.file for one in entries.values()}
                for path in self.folder.glob("*.parquet"):
                    if path.name not in used:
                        path.unlink()
        except OSError as error:
            raise VarstarError(
                f"Cannot write to {self.folder}: {error.strerror or error}. No column was changed."
            ) from error

    def write_table(self, table: pd.DataFrame) -> str:
        """Store a table while `changing`, and return its file's name."""
        name = f"{uuid4().hex}.parquet"
        self._write(name, table.to_parquet(index=False))
        return name

    def _write(self, name: str, content: bytes) -> None:
        with replacing(self.folder / name) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
