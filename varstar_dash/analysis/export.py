"""Write a whole collection as Parquet with nested light curves."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.nested import ByBand, write_nested
from varstar_dash.formats.saving import replacing
from varstar_dash.progress import Progress, silent
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.description import standard_columns

_GROUP_POINTS = 1_000_000  # held in memory at once
_GROUP_STARS = 10_000


def export(
    collection: Collection, path: str | Path, *, replace: bool = False, progress: Progress = silent
) -> None:
    """Write one row per star to `path`: the columns of `stars`, `simulated` and `lightcurve`."""
    path = Path(path).expanduser()
    if path.is_dir() or path.suffix.lower() not in ("", ".parquet", ".parq", ".pq"):
        raise VarstarError(
            f"An export is one Parquet file, and {path} does not name one: end it in .parquet. "
            "For a flat table of the stars, use `varstar-dash analyse NAME --out FILE`."
        )
    if path.exists() and not replace:
        raise VarstarError(f"{path} exists. Choose another name, or add --replace to overwrite it.")
    manifest, columns = collection.manifest, collection.columns
    extra = [column for name, column in columns.items() if name not in standard_columns()]
    stars = columns.frame.drop(columns=["I", "V"], errors="ignore")  # `i_mag` and `v_mag` again
    about = {
        "name": manifest.name,
        "content_id": manifest.content_id,
        "simulated": manifest.simulated,
        "source": manifest.provenance.get("Source"),
        "times": manifest.provenance.get("Times"),
        "citations": manifest.citations,
        "columns": [one.as_dict() for one in extra if one.name not in columns.added],
        "added": [one.as_dict() for one in extra if one.name in columns.added],
    }
    with replacing(path) as file:
        write_nested(file, _batches(collection, stars, progress), about)


def _batches(
    collection: Collection, stars: pd.DataFrame, progress: Progress
) -> Iterator[tuple[pd.DataFrame, list[ByBand]]]:
    total = len(collection)
    batch: list[ByBand] = []
    points = 0
    for row in range(total):
        batch.append(collection.photometry(row))
        points += sum(map(len, batch[-1].values()))
        if points >= _GROUP_POINTS or len(batch) == _GROUP_STARS or row + 1 == total:
            rows = stars.iloc[row + 1 - len(batch) : row + 1]
            yield rows.assign(simulated=collection.simulated), batch
            batch, points = [], 0
            progress("Exporting", row + 1, total)
