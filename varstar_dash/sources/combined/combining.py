"""One collection made of several, whose curves and points are copied."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.cells import name_key
from varstar_dash.progress import Progress, silent
from varstar_dash.sources.combined.columns import merged_columns
from varstar_dash.sources.combined.copying import copied_stars
from varstar_dash.sources.pipeline.build import publish_fitted
from varstar_dash.sources.pipeline.star_table import OwnColumns, standard_table
from varstar_dash.store.collection import Collection
from varstar_dash.store.columns.adding import define
from varstar_dash.store.columns.description import Column, standard_columns
from varstar_dash.store.manifest import Origin
from varstar_dash.store.opening import open_curves
from varstar_dash.store.pointer import README
from varstar_dash.store.registry import require_free
from varstar_dash.words import counted, listed


def combine(
    collections: Iterable[str | Collection],
    *,
    name: str,
    replace: bool = False,
    progress: Progress = silent,
) -> Collection:
    """Build `name` from all the stars of `collections`, whose names go in the column `origin`.

    An id that several of them have becomes `ID (origin)`, and `original_id` keeps it. If the
    curves are not all from one band, `curve_band` says which each is from.
    """
    require_free(name, replace=replace)
    given = [collections] if isinstance(collections, str) else collections
    parts = [open_curves(one) if isinstance(one, str) else one for one in given]
    names = [part.name for part in parts]
    if len(parts) < 2 or len(set(names)) < len(names):
        raise VarstarError(
            f"Name two or more different collections, not {listed(names) or 'none'}."
        )

    columns = [part.columns for part in parts]
    standard = [one for one in columns[0].stored.frame if one in standard_columns()]
    stars = pd.concat([one.stored.frame[standard] for one in columns], ignore_index=True)
    origin = pd.Series(pd.Categorical(names).repeat(list(map(len, parts))))
    ids = _apart(stars["id"], origin)
    bands = pd.concat([part.curve_bands() for part in parts], ignore_index=True)

    own: OwnColumns = {Column("origin", "text"): origin}
    notes = {}
    if (clashing := ids != stars["id"]).any():
        own[Column("original_id", "text")] = stars["id"]
        example = ids[clashing].iloc[0]
        notes["Ids kept apart"] = f"{counted(clashing.sum(), 'star')}, such as {example}"
    if bands.nunique() > 1:
        own[Column("curve_band", "text", origin="measured")] = bands
        notes["Curves are from different bands"] = _bands_note(bands, origin)
    merged, formulas, renamed = merged_columns(names, columns, [column.name for column in own])
    if renamed:
        notes["Columns renamed, as the name is taken"] = listed(renamed)

    combined = publish_fitted(
        name,
        standard_table(stars.assign(id=ids)),
        copied_stars(parts, stars, progress),
        origin=_origin(parts, notes),
        own=own | merged,
        left_out={
            f"{p.name}: {why}": ids for p in parts for why, ids in p.manifest.left_out.items()
        },
        replace=replace,
        progress=progress,
    )
    for column, formula in formulas.items():
        if column not in combined.columns.added:  # a workspace outlives --replace
            define(combined, column, formula)
    return combined


def _apart(ids: pd.Series, origin: pd.Series) -> pd.Series:
    """Add its origin to each id that another origin has too."""
    while True:
        keys, _ = pd.factorize(np.array([name_key(star) for star in ids.tolist()], object))
        shared = origin.cat.codes.groupby(keys).transform("nunique") > 1
        if not shared.any():
            return ids
        ids = ids.mask(shared, ids + " (" + origin.astype("str") + ")")


def _bands_note(bands: pd.Series, origin: pd.Series) -> str:
    each = (f"{listed(found.unique().tolist())} in {part}" for part, found in bands.groupby(origin))
    return (
        f"{'; '.join(each)}. Shape and amplitude change with the band, so these curves differ "
        "even for equal stars. The column curve_band tells them apart. To use one band, export "
        "this collection and import the file with --band."
    )


def _origin(parts: list[Collection], notes: dict[str, str]) -> Origin:
    named = (
        f"{p.name} ({counted(len(p), 'star', simulated=p.simulated)}, content id {p.key})"
        for p in parts
    )
    provenance = {"Source": f"A combination of {', '.join(named)}", **notes}
    provenance |= {
        f"{part.name}: {label}": text
        for part in parts
        for label, text in part.manifest.provenance.items()
    }
    citations = dict.fromkeys(one for part in parts for one in part.manifest.citations)
    readmes = (part.folder / README for part in parts if README in part.manifest.checksums)
    return Origin(
        provenance,
        tuple(citations),
        simulated=any(part.simulated for part in parts),
        readme="\n".join(dict.fromkeys(path.read_text("utf-8") for path in readmes)),
    )
