"""A star's catalogue values and measurements, as the inspector lists them."""

import math
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from dash import html

from varstar_dash.analysis.cepheids.luminosity import Moduli
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.analysis.star import Star
from varstar_dash.classes import CLASS_NAMES, UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.store.columns.description import EXPRESSION, Column
from varstar_dash.web.parts.panels import facts

_BANDS_A_LINE = 3
_HEADINGS = {"catalogue": "In the catalogue", EXPRESSION: "Defined"}
_NONE = "–"


def star_facts(star: Star, result: Analysis | None, moduli: Moduli = ()) -> list[Any]:
    """List the standard columns on their lines, then the bands, the fit and all other columns."""
    columns, values = star.collection.columns, star.values
    lines: dict[str, list[Column]] = {}
    for column in columns.values():
        if column.row:
            lines.setdefault(column.row, []).append(column)
    listed_first = sorted(lines.items(), key=lambda line: line[1][0].listed or math.inf)
    pairs: list[tuple[str, Any]] = [
        (row, text) for row, members in listed_first if (text := _line(members, values))
    ]
    if bands := [columns[name] for name in columns.stored.bands]:
        for start in range(0, len(bands), _BANDS_A_LINE):
            some = bands[start : start + _BANDS_A_LINE]
            pairs.append((", ".join(band.label for band in some), _line(some, values) or _NONE))
    counts = [f"{len(points):,} in {band}" for band, points in star.bands.items()]
    if rejected := int(star.shape.rejected.sum()):
        counts[0] += f" ({rejected} rejected)"
    pairs.append(("Points", ", ".join(counts).replace(f" in {UNKNOWN}", "")))
    if result is not None:
        pairs += _in_fit(star, result).items()
    if not star.collection.simulated:
        pairs.append(("Look up", _links(values)))
    origins: dict[str, list[tuple[str, Any]]] = {}
    for column in (columns[name] for name in columns.extra if name not in columns.stored.bands):
        cell = column.label, _own(column, star, result, moduli)
        origins.setdefault(_HEADINGS.get(column.origin, column.origin), []).append(cell)
    parts: list[Any] = [facts(dict(pairs))]
    for heading, cells in origins.items():
        has_any = any(text != _NONE for _, text in cells)
        nothing = html.P("No value for this star.", className="caption")
        parts += [html.H3(heading, className="origin"), facts(dict(cells)) if has_any else nothing]
    return parts


def _line(members: list[Column], values: dict[str, Any]) -> Any:
    """Write some columns side by side, each with its error. Nothing, if the star has none."""
    if members[0].kind == "text":
        names = [values[column.name] for column in members if values[column.name] != UNKNOWN]
        words = " · ".join(dict.fromkeys(names))
        return words and html.Span(words, title=CLASS_NAMES.get(names[0]))
    if all(math.isnan(values[column.name]) for column in members):
        return ""
    texts = []
    for column in members:
        error = values.get(f"{column.name}_err", math.nan) if column.row else math.nan
        texts.append(column.text(values[column.name]))
        if not math.isnan(error):
            texts[-1] += f" ± {column.text(error)}"
    units = {column.unit for column in members}
    return f"{', '.join(texts)} {units.pop() if len(units) == 1 else ''}".strip()


def _own(column: Column, star: Star, result: Analysis | None, moduli: Moduli) -> str:
    columns, value = star.collection.columns, None
    if not columns.follows_fit(column.name):
        value = columns.read(column.name).array[star.row]
    elif result is not None and (at := result.sample.position(star.row)) is not None:
        with suppress(VarstarError):  # this fit may lack a component that it needs
            value = result.column(column.name, moduli=moduli).array[at]
    return _NONE if pd.isna(value) else f"{column.text(value)} {column.unit}".strip()


def _in_fit(star: Star, result: Analysis) -> dict[str, str]:
    at = result.sample.position(star.row)
    if at is None:
        return {"Cluster": "None: this star is not among those fitted."}

    def first(scores: np.ndarray) -> str:
        return ", ".join(f"{score:.2f}" for score in scores[at, :4])

    count = min(result.components, 4)
    cluster = {"Cluster": result.cluster_names[result.labels[at]]}
    return {
        **(cluster if result.options.clusters > 1 else {}),
        f"PC 1–{count}": first(result.pcs),
        f"IC 1–{count}": first(result.ics),
    }


def _links(values: dict[str, Any]) -> list[Any]:
    simbad, vsx = "https://simbad.cds.unistra.fr/simbad/", "https://vsx.aavso.org/index.php?"
    if math.isnan(values["ra"]):
        simbad += "sim-id?" + urlencode({"Ident": values["id"]})
        vsx += urlencode({"view": "results.get", "ident": values["id"]})
    else:
        position = f"{values['ra']:.5f} {values['dec']:+.5f}"
        simbad += "sim-coo?" + urlencode({"Coord": position, "Radius": 5, "Radius.unit": "arcsec"})
        cone = {"coords": position, "format": "d", "size": 5, "unit": 3}
        vsx += urlencode({"view": "results.get", **cone})
    outside: dict[str, Any] = {"target": "_blank", "rel": "noopener noreferrer"}
    return [html.A("SIMBAD", href=simbad, **outside), " · ", html.A("VSX", href=vsx, **outside)]
