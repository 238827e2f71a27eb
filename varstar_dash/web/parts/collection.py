"""Choosing a collection and the stars in it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, html

from varstar_dash.classes import CLASS_NAMES
from varstar_dash.errors import VarstarError
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Manifest
from varstar_dash.store.registry import listing
from varstar_dash.web.editions import EDITIONS
from varstar_dash.web.form import Form
from varstar_dash.web.parts.controls import button, helped, options, select, sets
from varstar_dash.web.parts.gallery import class_colours
from varstar_dash.web.parts.panels import attributes, sentence
from varstar_dash.web.selection import Stars, sample_of

_REAL_DATA = {"curves": "varstar-dash fetch ogle", "spectra": "varstar-dash fetch sdss"}


def collections_of(kinds: Sequence[str]) -> dict[str, Manifest]:
    """Return the collections of these kinds: the first kind first, and real before simulated."""
    found = [item for item in listing().items() if item[1].kind in kinds]
    return dict(sorted(found, key=lambda item: (kinds.index(item[1].kind), item[1].simulated)))


def labelled(found: dict[str, Manifest]) -> dict[str, str]:
    return {
        name: f"{name} (simulated)" if manifest.simulated else name
        for name, manifest in found.items()
    }


def collection_picker(form: Form[Any], view: Any, label: str = "Collection") -> html.Div:
    return select(
        form.bind(view, "collection"),
        label,
        {view.collection: view.collection},
        help="The imported set of stars to work on. The Data page describes each.",
    )


def register_collection(app: Dash, form: Form[Any], kinds: Sequence[str]) -> None:
    """Keep the picker's list current, and mark simulated data."""

    @form.callback(
        app,
        Output(form.id("banner"), "children"),
        Output(form.id("collection"), "data"),
        on=["collection"],
        extra=[Input(EDITIONS, "data")],
    )
    def describe(view: Any, *_: Any) -> tuple[Any, list[Any]]:
        found = collections_of(kinds)
        banner: Any = None
        if not found:
            banner = sentence(
                f"There is no collection for this page yet. Run “{_REAL_DATA[kinds[0]]}” for real "
                "data, or “varstar-dash demo” for simulated data."
            )
        elif (manifest := found.get(view.collection)) and manifest.simulated:
            words: list[Any] = [
                html.B("Simulated data."),
                " None of these stars exists. For real ones, run ",
            ]
            banner = html.P([*words, html.Code(_REAL_DATA[manifest.kind])], className="simulated")
        return banner, options({view.collection: view.collection, **labelled(found)})


def name_picker(form: Form[Any], view: Any, field: str, label: str, *, help: str) -> html.Div:
    """Return a list of boxes, to be filled with `name_boxes`. None ticked means all."""
    everything = button("all", help=f"Use all {label.lower()}.", **sets({field: []}))
    heading = html.Div([html.Span(label, className="label"), everything], className="heading")
    boxes = dmc.CheckboxGroup(
        [], className="waits", **attributes(aria_label=label), **form.bind(view, field)
    )
    return helped([heading, boxes], f"{help} With none ticked, all are used.")


def name_boxes(
    counts: dict[str, int], ticked: Sequence[str], colours: dict[str, str] | None = None
) -> list[Any]:
    """Return a box per name with its count. A ticked name keeps its box, so it can be unticked."""
    boxes = []
    for name, count in {**counts, **{name: 0 for name in ticked if name not in counts}}.items():
        colour = (colours or {}).get(name)
        boxes.append(
            dmc.Checkbox(
                label=name,
                description=f"{count:,}",
                value=name,
                size="xs",
                className="name swatched" if colour else "name",
                style={"--swatch": colour},
                wrapperProps={"title": CLASS_NAMES.get(name)},
            )
        )
    return boxes


def star_boxes(collection: Collection, view: Any) -> tuple[list[Any], list[Any]]:
    """Return the galaxies' boxes and the classes', each counting the stars it would bring."""
    try:
        rows = sample_of(replace(Stars.of(view), galaxies=(), classes=())).rows
    except VarstarError:  # the plots say why, and the boxes must stay to be unticked
        rows = np.arange(0)
    galaxies = dict.fromkeys(collection.column("galaxy").cat.categories, 0)
    classes = dict.fromkeys(collection.column("class").cat.categories, 0)
    for block in collection.blocks:
        first, last = rows.searchsorted([block.start, block.stop]).tolist()
        if _ticked(block.star_class, view.classes):
            galaxies[block.galaxy] += last - first
        if _ticked(block.galaxy, view.galaxies):
            classes[block.star_class] += last - first
    return (
        name_boxes(galaxies, view.galaxies),
        name_boxes(classes, view.classes, class_colours(collection)),
    )


def _ticked(name: str, ticked: tuple[str, ...]) -> bool:
    return not ticked or name.casefold() in map(str.casefold, ticked)
