"""The table of all collections, and how to get more."""

from collections.abc import Mapping
from typing import Any

from dash import html
from rich.filesize import decimal

from varstar_dash.store.manifest import Manifest
from varstar_dash.web.figures.palette import colours
from varstar_dash.web.parts.controls import button, sets
from varstar_dash.web.parts.panels import attributes, section, sentence

_COMMANDS = {
    "OGLE light curves": "fetch ogle",
    "SDSS spectra": "fetch sdss",
    "Your own stars": "import curves stars.csv --photometry FOLDER --name NAME",
    "Your own spectra": "import spectra FOLDER --name NAME",
    "Simulated stars": "demo",
}
_HEADINGS = "Collection", "Holds", "Classes", "Left out", "On disk", "Built (UTC)"


def collections_table(
    manifests: Mapping[str, Manifest], unreadable: Mapping[str, str], chosen: str
) -> list[Any]:
    """Return a row per collection, and a sentence for each that cannot be opened."""
    problems = [sentence(why) for why in unreadable.values()]
    if not manifests:
        advice = "There are no collections yet. Run a command on the left, and it appears here."
        return [sentence(advice, "note"), *problems]
    head = html.Thead(html.Tr([html.Th(heading, scope="col") for heading in _HEADINGS]))
    rows = [_row(manifest, name == chosen) for name, manifest in manifests.items()]
    return [html.Table([head, html.Tbody(rows)], className="listing collections"), *problems]


def _row(manifest: Manifest, is_chosen: bool) -> html.Tr:
    name = html.Button(
        manifest.name,
        title=f"Describe {manifest.name} below.",
        **attributes(aria_pressed=str(is_chosen).lower()),
    )
    cells: list[Any] = [
        [name, html.Span("simulated", className="badge") if manifest.simulated else None],
        f"{manifest.total:,} {manifest.noun}",
        _class_bar(manifest.counts),
        f"{manifest.total_left_out:,}",
        decimal(manifest.size),
        manifest.created[:16].replace("T", " "),
    ]
    return html.Tr(
        [html.Td(cell) for cell in cells],
        className="current" if is_chosen else "",
        **sets({"collection": manifest.name}),
    )


def _class_bar(counts: Mapping[str, int]) -> html.Div:
    colour = colours(list(counts))
    words = {name: f"{name} {count:,}" for name, count in counts.items()}
    parts = [
        html.Span(title=words[name], style={"flexGrow": count, "background": colour[name]})
        for name, count in counts.items()
    ]
    label = attributes(aria_label=", ".join(words.values()))
    return html.Div(parts, className="shares", role="img", **label)


def commands() -> html.Div:
    """Return the commands that make a collection. The page itself changes nothing on disk."""
    entries = []
    for number, (title, command) in enumerate(_COMMANDS.items()):
        code = f"data-command{number}"
        copy = button("copy", help="Copy this command.", **attributes(data_copy=code))
        heading = html.Div([html.Span(title, className="label"), copy], className="heading")
        words = [html.Span(f"{word} ") for word in f"varstar-dash {command}".split()]
        entries.append(html.Div([heading, html.Code(words, id=code, className="command")]))
    advice = "Run one of these where the server runs. The pages pick up the result by themselves."
    return section("Add a collection", html.Div(advice, className="quiet"), *entries)
