"""The frame of a page and the boxes in it."""

from collections.abc import Sequence
from typing import Any, Literal

import dash_mantine_components as dmc
import pandas as pd
from dash import dcc, html

from varstar_dash.web.figures.base import CONFIG, Figure, message_figure

FIGURE_FORMATS = ("svg", "pdf", "png")


def attributes(**named: object) -> dict[str, Any]:
    """Spell `data_star=…` or `aria_label=…` as HTML does."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def workspace(controls: Sequence[Any], centre: Sequence[Any], side: Any = None) -> html.Div:
    """Lay out a narrow column of controls, a centre that scrolls, and a side that stays."""
    columns = [
        html.Section(list(controls), className="controls", **attributes(aria_label="Controls")),
        html.Div(list(centre), className="centre", tabIndex=0),
    ]
    if side is not None:
        columns.append(html.Section(side, className="side", **attributes(aria_label="Inspector")))
    return html.Div(columns, className="workspace")


def section(title: str, *children: Any) -> html.Div:
    """Group controls under a heading."""
    return html.Div([html.H2(title), *children], className="section")


def sentence(text: str, tone: Literal["problem", "note"] = "problem") -> html.P:
    return html.P(text, className=f"sentence {tone}", role="status")


def menu(label: Any, items: Sequence[Any], *, help: str) -> html.Details:
    """Return a drop-down list of buttons."""
    summary = html.Summary(label, title=help, **attributes(aria_label=help))
    return html.Details([summary, html.Div(list(items))], className="menu")


def panel(title: Any, *children: Any, tools: Sequence[Any] = (), **options: Any) -> html.Div:
    """Return a titled box. `title` is text or a control."""
    heading = html.H2(title) if isinstance(title, str) else title
    return html.Div(
        [html.Div([heading, *tools], className="bar"), *children], className="panel", **options
    )


def save_stores(id: str) -> html.Div:
    """Return where `save.js` asks for a file, and where the server answers."""
    return html.Div([dcc.Store(id=f"{id}-save"), dcc.Store(id=f"{id}-saved")], hidden=True)


def plot_panel(
    id: str,
    title: Any,
    *,
    height: int | str | None = None,
    tools: Sequence[Any] = (),
    linked: bool = False,
    redrawn: bool = False,
    figure: Figure | None = None,
) -> html.Div:
    """Return a box holding the graph `id` and a menu that saves it.

    In a `linked` graph a click inspects the star whose id is the point's `hovertext`, and that
    star is ringed. The file shows what is on the screen; a `redrawn` graph is first computed
    again, by `downloads.register_figure`. Without a `height` the box fills its grid cell.
    """
    saves = [
        html.Button(kind.upper(), **attributes(data_save=kind, data_graph=id))
        for kind in FIGURE_FORMATS
    ]
    graph = dcc.Graph(
        id=id,
        figure=figure or message_figure(""),
        config=CONFIG,
        responsive=True,
        className=" ".join(
            ["graph", "linked" if linked else "", "redrawn" if redrawn else ""]
        ).strip(),
        style={"height": "auto"},
    )
    return panel(
        title,
        graph,
        save_stores(id) if redrawn else None,
        tools=[*tools, menu("↓", saves, help="Save this plot as a file")],
        style={"height": height},
    )


def grid(*panels: Any, columns: int = 2) -> html.Div:
    return html.Div(list(panels), className="grid", style={"--columns": columns})


def tabs(
    binding: dict[str, Any], panes: dict[str, tuple[str, Any]], *, mounted: bool = True
) -> dmc.Tabs:
    """Return tabs from {value: (label, content)}.

    Hidden panes stay `mounted` for scripts that draw in them, at a cost to every update.
    """
    heads = [dmc.TabsTab(label, value=value) for value, (label, _) in panes.items()]
    bodies = [dmc.TabsPanel(content, value=value) for value, (_, content) in panes.items()]
    return dmc.Tabs(
        [dmc.TabsList(heads), *bodies],
        keepMounted=mounted,
        keepMountedMode="display-none",
        **binding,
    )


def table(frame: pd.DataFrame, formats: dict[str, str] | None = None) -> html.Div:
    """Show a small table. `formats` maps a column to a format spec; missing values are dashes."""
    specs = [(formats or {}).get(column, "") for column in frame.columns]
    body = [
        [
            "–" if pd.isna(cell) else format(cell, spec)
            for cell, spec in zip(row, specs, strict=True)
        ]
        for row in frame.itertuples(index=False)
    ]
    data: Any = {"head": [str(column) for column in frame.columns], "body": body}
    return html.Div(dmc.Table(data=data), className="table", tabIndex=0)


def facts(pairs: dict[str, Any]) -> html.Dl:
    """Show names and values in two columns."""
    cells = [cell for name, value in pairs.items() for cell in (html.Dt(name), html.Dd(value))]
    return html.Dl(cells, className="facts")
