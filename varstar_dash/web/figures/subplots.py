"""Laying several plots out in one figure."""

from typing import Any

from varstar_dash.web.figures.base import plain

TOP = 0.955
"""Where the plots end, to leave room for the columns' titles."""


def domains(count: int, gap: float, *, end: float = 1.0) -> list[list[float]]:
    """Split 0…`end` into `count` equal spans with a `gap` between them."""
    size = (end - gap * (count - 1)) / count
    starts = [index * (size + gap) for index in range(count)]
    return [[start, min(start + size, end)] for start in starts]


def suffix(index: int) -> str:
    """Plotly calls its axes x, x2, x3…"""
    return str(index + 1) if index else ""


def following(leader: str) -> dict[str, Any]:
    """The settings of an axis that zooms with another, which carries the numbers."""
    return {"matches": leader, "showticklabels": False}


def column_title(text: str, domain: list[float]) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": domain[0], "y": TOP + 0.004}
    anchors = {"xanchor": "left", "yanchor": "bottom", "showarrow": False, "borderpad": 0}
    return {**place, **anchors, "text": f"<b>{plain(text)}</b>", "font": {"size": 12}}


def inches(columns: int, height: float) -> list[float]:
    """The size of the plots in a saved figure: one column of a journal's page, or both."""
    return [2.9 if columns == 1 else 6.5, height]
