"""The menus that list columns. `explore.js` adds the components of the current fit to them."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from varstar_dash.analysis.shapes.features import feature_label
from varstar_dash.analysis.shapes.options import MOST_FEATURES
from varstar_dash.store.columns.description import EXPRESSION, Column, standard_columns
from varstar_dash.store.columns.reading import ABSOLUTE, Columns
from varstar_dash.store.opening import open_curves
from varstar_dash.web.pages.explore.colouring import PAPER
from varstar_dash.web.pages.explore.planes import automatic
from varstar_dash.web.pages.explore.view import AUTO, FORM, HISTOGRAM, NAMING_COLUMNS, View
from varstar_dash.web.parts import controls

_Groups = dict[str, dict[str, str]]
"""Labels by name, under each heading."""

_FIT, _SHAPE, _MAGNITUDES, _CATALOGUE, _LABELS = (
    "Fit",
    "Light curve",
    "Magnitudes",
    "Catalogue",
    "Labels",
)


def column_select(view: View, field: str, label: str, *, help: str, **options: Any) -> html.Div:
    """Return the menu of a field, with only its present value until the collection is read."""
    value = getattr(view, field)
    first = {value: "" if value == AUTO else value} if value else {}
    binding = (
        FORM.bind(view, field) | {"searchable": True, "selectFirstOptionOnChange": True} | options
    )
    return controls.select(binding, label, first, help=help, labelled=False)


def features_select(view: View) -> html.Div:
    control = dmc.MultiSelect(
        label="Also cluster on",
        placeholder="add a column",
        data=list(view.features),
        size="xs",
        maxValues=MOST_FEATURES,
        searchable=True,
        comboboxProps={"keepMounted": False},
        **FORM.bind(view, "features"),
    )
    return controls.helped(control, "Columns to cluster on beside the shape, such as log P.")


def menu_store() -> dcc.Store:
    return dcc.Store(id=FORM.id("menus"))


def _heading(column: Column, columns: Columns) -> str:
    if column.name in columns.added:
        return "Defined" if column.origin == EXPRESSION else column.origin
    if column.kind == "magnitude" or column.name in ("colour", "residual"):
        return _MAGNITUDES
    if column.origin == "fit":
        return _FIT
    if not column.is_numeric:
        return _LABELS
    is_shape = column.origin != "catalogue" or column.name == "period"
    return _SHAPE if is_shape else _CATALOGUE


def _absolute(columns: Columns) -> dict[str, str]:
    """Only stars in a named galaxy can have a distance."""
    names = [name for name in columns.magnitudes if name not in columns.added]
    absolute = (columns[ABSOLUTE + name] for name in names if columns["galaxy"].offered)
    return {column.name: column.label for column in absolute if column.origin == "fit"}


def _groups(columns: Columns, order: tuple[str, ...]) -> _Groups:
    groups: _Groups = {heading: {} for heading in order}
    for name in dict.fromkeys([*columns.stored.bands, *columns]):
        if (column := columns[name]).offered:
            groups.setdefault(_heading(column, columns), {})[name] = column.label
    groups[_MAGNITUDES] |= _absolute(columns)
    return groups


def _menus(columns: Columns) -> dict[str, _Groups]:
    """Return the menu of each kind of field."""
    axes = _groups(columns, (_FIT, _SHAPE, _MAGNITUDES, _CATALOGUE, _LABELS))
    colour = _groups(columns, (_LABELS, _FIT, _SHAPE, _MAGNITUDES, _CATALOGUE))
    colour[_LABELS] |= {"cluster": colour[_FIT].pop("cluster"), PAPER: "Class + cluster"}
    features = {
        heading: {n: feature_label(columns[n]) for n in names if n != "cluster"}
        for heading, names in axes.items()
    }
    apparent = {name: columns[name].label for name in columns.magnitudes}
    return {
        "x": axes,
        "y": {"Counts": {HISTOGRAM: "Histogram"}} | axes,
        "colour": colour,
        "sort": axes | {_LABELS: {"id": standard_columns()["id"].label} | axes[_LABELS]},
        "band": {"Apparent": apparent, "Absolute": _absolute(columns)},
        "features": features,
    }


def register_menus(app: Dash) -> None:
    @FORM.callback(
        app, Output(FORM.id("menus"), "data"), on=["collection"], failed=lambda _: [None]
    )
    def list_columns(view: View) -> dict[str, Any]:
        columns = open_curves(view.collection).columns
        # As pairs, because a browser would reorder keys that look like numbers.
        menus = {
            kind: [[heading, list(labels.items())] for heading, labels in groups.items() if labels]
            for kind, groups in _menus(columns).items()
        }
        return {"fields": NAMING_COLUMNS, "menus": menus, "automatic": automatic(columns)}

    app.clientside_callback(
        ClientsideFunction("explore", "fillMenus"),
        *(Output(FORM.id(name), "data") for name in NAMING_COLUMNS),
        Input(FORM.id("menus"), "data"),
        Input(FORM.id("drawn"), "data"),
        *(Input(FORM.id(name), "value") for name in NAMING_COLUMNS),
        *(State(FORM.id(name), "data") for name in NAMING_COLUMNS),
        prevent_initial_call=True,
    )
