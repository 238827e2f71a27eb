"""Thumbnails of folded curves. A click inspects one, and the arrow keys step through them."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from dash import html

from varstar_dash.store.collection import Collection
from varstar_dash.web.figures.light_curve import thumbnail
from varstar_dash.web.figures.palette import colours
from varstar_dash.web.parts.controls import sets

_LONGEST_CAPTION = 15


def class_colours(collection: Collection) -> dict[str, str]:
    return colours(list(collection.column("class").cat.categories))


def _tail(id: str) -> str:
    """Shorten an id from the left, since its end is what tells stars apart."""
    while len(id) > _LONGEST_CAPTION and "-" in id[:-1]:
        id = id.split("-", 1)[1]
    return id if len(id) <= _LONGEST_CAPTION else "…" + id[-_LONGEST_CAPTION:]


def thumbnails(collection: Collection, rows: Iterable[int], *, explore: str = "") -> list[Any]:
    """Return the children of a `.gallery`.

    Each sets the page's `star`, or, given the address of the `explore` page, links to it there.
    """
    stars = collection.stars.iloc[list(rows)]
    palette = class_colours(collection)
    thumbs: list[Any] = []
    columns = (stars[name] for name in ("id", "class", "period", "epoch"))
    for row, id, name, period, epoch in zip(stars.index, *columns, strict=True):
        points = next(iter(collection.photometry(row).values()))
        shared: dict[str, Any] = {
            "children": f"{_tail(id)}\n{name} · {period:.4g} d",
            "title": f"{id}, {name}, P = {period} d",
            "style": {"backgroundImage": thumbnail(points, period, epoch, palette[name])},
        }
        if explore:
            query = urlencode({"collection": collection.name, "star": id})
            thumbs.append(html.A(href=f"{explore}?{query}", className="thumb route", **shared))
        else:
            thumbs.append(html.Button(className="thumb", **sets({"star": id}), **shared))
    return thumbs
