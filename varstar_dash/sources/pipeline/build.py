"""The one pipeline from a catalogue and its raw photometry to a published collection."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace as changed

import numpy as np
import pandas as pd

from varstar_dash.classes import ECLIPSING
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.sources.pipeline.assembly import Assembly
from varstar_dash.sources.pipeline.chunks import Chunk, Ephemerides, Fitted
from varstar_dash.sources.pipeline.star_table import OwnColumns, standard_table
from varstar_dash.sources.pipeline.workers import fit_chunks
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Origin
from varstar_dash.store.opening import open_curves
from varstar_dash.store.registry import staging

_FEWEST_TO_JUDGE = 5
_ENOUGH_TO_JUDGE = 200
_LEAST_FOLDING = 0.2
"""A misread column folds next to none of a table's stars, and a right one nearly all."""


def build_collection(
    name: str,
    catalogue: pd.DataFrame,
    chunks: Iterable[Chunk],
    *,
    origin: Origin,
    own: OwnColumns | None = None,
    replace: bool = False,
    progress: Progress = silent,
    scheduler: str | None = None,
    left_out: Mapping[str, Sequence[str]] | None = None,
) -> Collection:
    """Fit every star that `chunks` brings photometry for, and publish them as `name`.

    `catalogue` needs `id` and `period`. It may have `galaxy`, `field`, `class`, `subtype`,
    `survey`, `epoch`, `i_mag`, `v_mag`, `ra`, `dec` and `period_searched`, and two columns that
    are not stored: `table`, the file that a row came from, and `identity`, equal for rows that are
    one star (by default the id). Of such rows the first with a usable curve is kept.

    `own` are stored after them, and then the mean of each band. `left_out` holds the ids that the
    caller has already refused, by reason. `scheduler` is the address of a Dask cluster.
    Memory does not grow with the amount of photometry.
    """
    table = standard_table(catalogue)
    ephemerides = Ephemerides(
        table["period"].to_numpy(),
        table["epoch"].to_numpy(),
        table["class"].isin(ECLIPSING).to_numpy(),
    )
    check = _PeriodCheck(catalogue, searched=table["period_searched"].to_numpy())

    def fitted() -> Generator[Fitted, None, None]:
        progress("Fitting light curves", 0, len(table))
        done = 0
        with closing(fit_chunks(chunks, ephemerides, scheduler=scheduler)) as results:
            for result in results:
                check.add(result)
                yield result
                done += len(result.failures) + sum(len(stars.rows) for stars in result.stars)
                progress("Fitting light curves", done, len(table))
        check.judge(_FEWEST_TO_JUDGE)
        progress("Fitting light curves", len(table), len(table))

    return publish_fitted(
        name,
        table,
        fitted(),
        origin=origin,
        own=own or {},
        identity=catalogue.get("identity"),
        left_out=left_out or {},
        replace=replace,
        progress=progress,
    )


def publish_fitted(
    name: str,
    table: pd.DataFrame,
    results: Generator[Fitted, None, None],
    *,
    origin: Origin,
    own: OwnColumns,
    identity: pd.Series | None = None,
    left_out: Mapping[str, Sequence[str]],
    replace: bool,
    progress: Progress,
) -> Collection:
    """Write `results` as they come, and publish the stars of a `standard_table` that they hold."""
    with (
        staging(name, replace=replace) as stage,
        closing(Assembly(stage.folder, table, own)) as assembly,
    ):
        with closing(results):
            for fitted in results:
                assembly.add(fitted)
        progress("Writing the collection", 0, 2)
        kept, reasons = assembly.choose(table["id"] if identity is None else identity)
        for reason, ids in left_out.items():
            reasons[reason] = [*reasons.get(reason, []), *ids]
        if not kept.any():
            raise _nothing_usable(reasons)
        counts, digests = assembly.finish(kept)
        progress("Writing the collection", 1, 2)
        stage.publish(
            kind="curves",
            origin=changed(origin, provenance=origin.provenance | assembly.remarks(kept)),
            counts=counts,
            left_out=reasons,
            digests=digests,
        )
    progress("Writing the collection", 2, 2)
    return open_curves(name)


class _PeriodCheck:
    """Stops an import in which a table's periods do not fold its photometry."""

    def __init__(self, catalogue: pd.DataFrame, *, searched: np.ndarray) -> None:
        tables = pd.Categorical(catalogue.get("table", ["the catalogue"]))
        self._listed = ~searched
        self._names = tables.categories
        self._table = np.broadcast_to(tables.codes, len(catalogue))
        self._fitted, self._folding = np.zeros((2, len(self._names)), int)

    def add(self, fitted: Fitted) -> None:
        for stars in fitted.stars:
            tables, listed = self._table[stars.rows], self._listed[stars.rows]
            np.add.at(self._fitted, tables, listed)
            np.add.at(self._folding, tables, listed & stars.folds)
        self.judge(_ENOUGH_TO_JUDGE, share=_LEAST_FOLDING / 4)

    def judge(self, fewest: int, *, share: float = _LEAST_FOLDING) -> None:
        for name, fitted, folding in zip(self._names, self._fitted, self._folding, strict=True):
            if fitted >= fewest and folding < share * fitted:
                raise VarstarError(
                    f"The periods in {name} do not fold its photometry: {folding} of {fitted} "
                    "stars show a curve. Check that the column read as the period is the period, "
                    "in days like the times. Nothing was imported."
                )


def _nothing_usable(reasons: Mapping[str, Sequence[str]]) -> VarstarError:
    commonest = sorted(reasons.items(), key=lambda item: -len(item[1]))[:3]
    causes = "".join(f"\n  {len(ids):,}, such as {ids[0]}: {why}" for why, ids in commonest if ids)
    return VarstarError(f"No star has a usable light curve, so nothing was imported.{causes}")
