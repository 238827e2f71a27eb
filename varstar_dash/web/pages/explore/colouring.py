"""What the points are coloured by, and the legend that says so."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.analysis.columns.quantities import levels, quantity
from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.web.figures.palette import GREY, SCALE, SYMBOLS, series_colour
from varstar_dash.web.figures.scatter import Colouring, Group, by_name, by_value
from varstar_dash.web.pages.explore.view import View

PAPER = "paper"
"""Colours for the classes and markers for the clusters."""

_GLYPHS = dict(zip(SYMBOLS, "●■▲◆▼✚✖★", strict=True))


def colouring(view: View, result: Analysis) -> Colouring:
    if view.colour not in (PAPER, "cluster"):
        column, moduli = (
            result.sample.collection.columns.describe(view.colour),
            parse_moduli(view.moduli),
        )
        if column.is_numeric:
            return by_value(quantity(result, view.colour, moduli=moduli), column.label)
        return by_name(levels(result.column(view.colour, moduli=moduli)))
    names = result.cluster_names
    if view.colour == "cluster":
        groups = [Group(name, series_colour(index)) for index, name in enumerate(names)]
        return Colouring(groups, result.labels)
    classes = by_name(result.sample.column("class"))
    groups = [
        Group(f"{group.name}, cluster {index + 1}", group.colour, SYMBOLS[index % len(SYMBOLS)])
        for group in classes.groups
        for index in range(len(names))
    ]
    return Colouring(groups, classes.codes * len(names) + result.labels)


def keys(view: View, result: Analysis) -> list[Group]:
    """Return the entries of the legend. In the paper's view, colours and markers stand apart."""
    if view.colour == PAPER:
        markers = [
            Group(name, GREY, SYMBOLS[index % len(SYMBOLS)])
            for index, name in enumerate(result.cluster_names)
        ]
        return [*keys(replace(view, colour="class"), result), *markers]
    scheme = colouring(view, result)
    present = (scheme.groups[code] for code in np.flatnonzero(np.bincount(scheme.codes)).tolist())
    return [group for group in present if group.name]


def legend(view: View, result: Analysis) -> list[Any]:
    entries: list[Any] = [
        html.Span(
            key.name,
            className="key",
            style={"--swatch": key.colour, "--glyph": f"'{_GLYPHS[key.symbol]}'"},
        )
        for key in keys(view, result)
    ]
    if (scheme := colouring(view, result)).values is None:
        return entries
    low, high = scheme.limits
    ramp = html.Span(
        className="ramp", style={"background": f"linear-gradient(90deg,{','.join(SCALE)})"}
    )
    return [html.Span(f"{low:.3g}"), ramp, html.Span(f"{high:.3g}"), *entries]
