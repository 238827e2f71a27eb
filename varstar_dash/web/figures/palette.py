"""Colours that read on both themes and with the common kinds of colour blindness."""

from collections.abc import Sequence

from varstar_dash.classes import GALAXIES, STAR_CLASSES, UNKNOWN

# Okabe and Ito's palette.
BLUE, SKY, VERMILION, ORANGE, GREEN, PURPLE = (
    "#0072B2", "#56B4E9", "#D55E00", "#E69F00", "#009E73", "#CC79A7"
)  # fmt: skip
GREY = "#8A8F98"
FAINT = "rgba(138,143,152,0.45)"
INK = "#1B2130"
"""For SVG lines alone: the style sheet makes it light on the dark theme."""
SERIES = (
    BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY,
    "#8C6BD9", "#999933", "#B0476E", "#44AA99", "#A6761D", "#6699CC",
)  # fmt: skip
SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x", "star")
# Viridis without its two ends, which vanish on one theme or the other.
SCALE = ("#5B3A9B", "#39568C", "#23888E", "#35B779", "#9BD93C", "#E8C81C")

_FIXED = {
    **{name: one.colour for name, one in STAR_CLASSES.items()},
    **dict(zip(GALAXIES, (BLUE, ORANGE, GREEN), strict=True)),
    **dict(zip(("CV", "STAR", "GALAXY", "QSO"), (VERMILION, SKY, GREEN, PURPLE), strict=True)),
    UNKNOWN: "#8C6BD9",
}


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def colours(names: Sequence[str]) -> dict[str, str]:
    """Give each name a colour. Pass all of a collection's names, so that none changes colour."""
    taken = {_FIXED[name] for name in names if name in _FIXED}
    free = [colour for colour in SERIES if colour not in taken]
    if STAR_CLASSES.keys() & names:  # a catalogue's own class must not pass for one of ours
        free.sort(key=lambda colour: colour in _FIXED.values())
    others = [name for name in names if name not in _FIXED]
    given = {name: free[index % len(free)] for index, name in enumerate(others)}
    return {name: _FIXED.get(name) or given[name] for name in names}
