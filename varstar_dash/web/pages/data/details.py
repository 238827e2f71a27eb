"""One collection in full: its counts, provenance, citations and the entries left out."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from dash import html

from varstar_dash.classes import CLASS_NAMES, GROUPS, UNKNOWN
from varstar_dash.store.collection import Collection
from varstar_dash.store.manifest import Manifest
from varstar_dash.web.figures.palette import colours
from varstar_dash.web.parts.panels import facts
from varstar_dash.words import first_few

_REASONS_SHOWN = 50
_IDS_SHOWN = 6


def heading(manifest: Manifest) -> list[Any]:
    """Return the collection's name, and links to the pages that take it."""
    pages = {"Spectra": "spectra"}
    if manifest.kind == "curves":
        has_cepheids = any(GROUPS.get(name) == "Cepheids" for name in manifest.counts)
        pages = {"Explore": "./", **({"Cepheids": "cepheids"} if has_cepheids else {})}
    query = urlencode({"collection": manifest.name})
    links = [
        html.A(f"Open in {title}", href=f"{path}?{query}", className="route button")
        for title, path in pages.items()
    ]
    mark = html.Span(f"Simulated data: none of these {manifest.noun} is real", className="badge")
    name = html.Div(
        [html.H2(manifest.name), mark if manifest.simulated else None], className="push named"
    )
    return [name, *links]


def census(collection: Collection) -> pd.DataFrame:
    """Return, by class, the stars in each galaxy, the range of periods and the median points."""
    stars = collection.stars
    by_class = stars.groupby("class", observed=True)
    galaxies = stars.groupby(["class", "galaxy"], observed=True).size().unstack(fill_value=0)
    totals = by_class.size().map("{:,}".format)
    first, *others = galaxies.columns
    columns = {"Stars" if others or first == UNKNOWN else f"Stars in {first}": totals}
    if others:
        columns |= {f"in {name}": galaxies[name].map("{:,}".format) for name in galaxies}
    columns["Periods (d)"] = by_class["period"].agg(_period_range)
    columns["Median points"] = by_class["points"].median().map("{:,.0f}".format)
    return pd.DataFrame(columns)


def _period_range(periods: pd.Series) -> str:
    ends = (f"{end:#.4g}".rstrip(".") for end in (periods.min(), periods.max()))
    return " – ".join(dict.fromkeys(ends))


def spectra_census(manifest: Manifest) -> pd.DataFrame:
    return pd.Series(manifest.counts).map("{:,}".format).to_frame("Spectra")


def counts_table(counts: pd.DataFrame) -> html.Table:
    """Draw a census, with each class in its colour."""
    colour = colours(list(counts.index))
    head = html.Tr([html.Th(name, scope="col") for name in ["Class", *counts.columns]])
    rows = []
    for name, *cells in counts.itertuples():
        key = html.Span(name, className="key", style={"--swatch": colour[name]})
        rows.append(html.Tr([html.Td(key, title=CLASS_NAMES.get(name)), *map(html.Td, cells)]))
    return html.Table([html.Thead(head), html.Tbody(rows)], className="listing counts")


def provenance(manifest: Manifest) -> html.Dl:
    return facts({**manifest.provenance, "Content id": manifest.content_id})


def citations(manifest: Manifest) -> list[Any]:
    # The line breaks are for the copy button, which takes the text alone.
    return [html.Li(f"{citation}\n") for citation in manifest.citations]


def matching(left_out: Mapping[str, Sequence[str]], text: str) -> dict[str, Sequence[str]]:
    """Keep the entries whose id or reason holds `text`, the commonest reason first."""
    wanted = text.strip().casefold()
    found = {
        reason: ids if wanted in reason.casefold() else [i for i in ids if wanted in i.casefold()]
        for reason, ids in left_out.items()
    }
    return {why: ids for why, ids in sorted(found.items(), key=lambda item: -len(item[1])) if ids}


def left_out_table(manifest: Manifest, text: str) -> list[Any]:
    """Return a row per reason, with its count and its first few ids."""
    found = matching(manifest.left_out, text)
    if not found:
        words = f"Nothing that was left out matches “{text}”." if text else "Nothing was left out."
        return [html.P(words, className="caption")]
    rows = []
    for reason, ids in list(found.items())[:_REASONS_SHOWN]:
        examples = html.Div(first_few(ids, _IDS_SHOWN), className="quiet")
        rows.append(html.Tr([html.Td(f"{len(ids):,}"), html.Td([reason, examples])]))
    table = html.Table(html.Tbody(rows), className="listing reasons")
    hidden = len(found) - _REASONS_SHOWN
    rest = html.P(f"{hidden:,} more reasons are in the download.", className="caption")
    return [table, rest if hidden > 0 else None]
