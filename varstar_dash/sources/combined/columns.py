"""The own and added columns of several collections, as those of one."""

from collections import defaultdict
from dataclasses import replace as changed

import numpy as np
import pandas as pd

from varstar_dash.science.expression.syntax import parse
from varstar_dash.sources.pipeline.star_table import OwnColumns
from varstar_dash.store.columns.description import Column, free_name, own_column, standard_columns
from varstar_dash.store.columns.reading import Columns


def merged_columns(
    names: list[str], parts: list[Columns], taken: list[str]
) -> tuple[OwnColumns, dict[str, str], list[str]]:
    """Return the own and added columns, the formulas that need a fit, and who was renamed.

    Columns of one name are one, unless they differ in kind or unit.
    """
    starts = np.cumsum([0, *(len(part.stored.frame) for part in parts)])
    found = [
        (at, column)
        for at, part in enumerate(parts)
        for name, column in part.items()
        if name not in standard_columns() and column.origin != "measured"
    ]
    described: dict[str, Column] = {}
    pieces: dict[str, dict[int, pd.Series]] = defaultdict(dict)
    renamed = []
    used = {*taken, *(column.name for _, column in found)}
    moved: dict[str, list[str]] = defaultdict(list)
    # A band keeps its name, so magnitudes choose first.
    # Formulas come last, when the names of what they use are settled.
    new_names: list[dict[str, str]] = [{} for _ in parts]

    def turn(one: tuple[int, Column]) -> int:
        return 2 if parts[one[0]].follows_fit(one[1].name) else int(one[1].kind != "magnitude")

    for at, column in sorted(found, key=turn):
        follows_fit = parts[at].follows_fit(column.name)
        formula = parse(column.formula).respelt(new_names[at]) if follows_fit else ""
        column = changed(column, formula=formula)
        places = [one for one in [column.name, *moved[column.name]] if one not in taken]
        name = next((n for n in places if _alike(described.get(n, column), column)), "")
        if not name:
            name = free_name(column.name, used)
            used.add(name)
            moved[column.name].append(name)
        if name != column.name:
            new_names[at][column.name] = name
            renamed.append(f"{column.name} of {names[at]} is {name}")
        known = described.get(name, column)
        either = {
            "unit": known.unit or column.unit,
            "simulated": known.simulated or column.simulated,
        }
        described[name] = own_column(**known.as_dict() | either | {"name": name})
        if not follows_fit:
            values = parts[at].read(column.name)
            pieces[name][at] = values.set_axis(values.index + starts[at])
    own = {
        described[name]: _whole(list(values.values()), described[name], starts[-1])
        for name, values in pieces.items()
    }
    return own, {name: one.formula for name, one in described.items() if one.formula}, renamed


def _alike(one: Column, other: Column) -> bool:
    same_unit = one.unit == other.unit or not (one.unit and other.unit)
    return (one.kind, one.formula) == (other.kind, other.formula) and same_unit


def _whole(pieces: list[pd.Series], column: Column, length: int) -> pd.Series:
    """Join pieces in a type that holds them all, and the gaps between them."""
    if column.is_numeric:
        are_whole = all(map(pd.api.types.is_integer_dtype, pieces))
        dtype = "Int64" if are_whole else "float64"
    else:
        dtype = "boolean" if column.kind == "flag" else "str"
    return pd.concat([piece.astype(dtype) for piece in pieces]).reindex(range(length))
