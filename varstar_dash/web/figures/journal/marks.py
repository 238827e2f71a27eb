"""The shapes and annotations of a saved figure. As on the screen, a zoom cuts them off."""

import re
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnnotationBbox, HPacker, TextArea
from matplotlib.patches import Ellipse, Rectangle
from matplotlib.transforms import (
    Bbox,
    Transform,
    TransformedBbox,
    blended_transform_factory,
    offset_copy,
)

from varstar_dash.web.figures.journal.frames import Frames
from varstar_dash.web.figures.journal.style import POINTS_PER_PIXEL, paint, stroke, unmarked

Mark = dict[str, Any]
_SHIFT_PER_PIXEL = 0.8  # points; text is set larger than lines are drawn
_RUN = re.compile(r'(?:<span style="color:([^"]+)">|</span>|^)((?:(?!</?span).)+)')
_ANCHORS = {"left": 0, "bottom": 0, "center": 0.5, "middle": 0.5, "right": 1, "top": 1}


def draw_shape(sheet: Sheet, frames: Frames, shape: Mark) -> None:
    if shape.get("name") == "dots":  # the screen's quick stand-in for a trace's markers
        return
    artist = _outline(shape, _transform(sheet, frames, shape))
    artist.set_clip_box(TransformedBbox(_window(frames, shape), sheet.transFigure))
    artist.set(zorder=-1 if shape.get("layer") == "below" else 1, in_layout=False)
    sheet.add_artist(artist)


def is_key(note: Mark) -> bool:
    """A note with words in several colours takes the place of the legend."""
    return any(colour for colour, _ in _RUN.findall(note["text"]))


def draw_note(sheet: Sheet, frames: Frames, note: Mark) -> None:
    place = [_note_place(frames, note, way) for way in "xy"]
    transform = _transform(sheet, frames, note)
    x, y = (transform - sheet.transFigure).transform(place)
    if not _window(frames, note).padded(1e-6).contains(x, y):
        return
    across, up = note.get("xanchor", "center"), note.get("yanchor", "middle")
    right, rise = (note.get(f"{way}shift", 0) * _SHIFT_PER_PIXEL for way in "xy")
    rise += 1.5 if up == "bottom" else 0
    moved = offset_copy(sheet.transFigure, sheet, right, rise, units="points")
    font = note.get("font", {})
    style = {"fontsize": font.get("size", 11) * 0.68, "color": paint(font.get("color", "black"))}
    if not is_key(note):
        sheet.text(
            x,
            y,
            unmarked(note["text"]),
            transform=moved,
            ha=across,
            va=up.replace("middle", "center"),
            rotation=-note.get("textangle", 0),
            fontweight="bold" if note["text"].startswith("<b>") else "normal",
            **style,
        )
        return
    parts: list[Artist] = [
        TextArea(unmarked(words), textprops=style | ({"color": paint(colour)} if colour else {}))
        for colour, words in _RUN.findall(note["text"])
    ]
    row = HPacker(children=parts, align="baseline", pad=0, sep=0)
    corner = _ANCHORS[across], _ANCHORS[up]
    sheet.add_artist(
        AnnotationBbox(row, (x, y), xycoords=moved, box_alignment=corner, frameon=False, pad=0)
    )


def _frame_of(frames: Frames, mark: Mark, way: str) -> tuple[Axes | None, bool]:
    """Return the frame that a mark refers to one `way`, if any, and whether to its data."""
    name, _, domain = mark.get(f"{way}ref", way).partition(" ")
    frame = next((frame for pair, frame in frames.items() if name in pair), None)
    return frame, frame is not None and not domain


def _transform(sheet: Sheet, frames: Frames, mark: Mark) -> Transform:
    def along(way: str) -> Transform:
        frame, on_data = _frame_of(frames, mark, way)
        if frame is None:
            return sheet.transFigure
        return frame.transData if on_data else frame.transAxes

    return blended_transform_factory(along("x"), along("y"))


def _window(frames: Frames, mark: Mark) -> Bbox:
    """Return where a mark may show, in shares of the sheet: within the axes that it refers to."""
    ends = []
    for way in "xy":
        frame, on_data = _frame_of(frames, mark, way)
        box = frame.get_position() if frame and on_data else Bbox([[-1, -1], [2, 2]])
        ends.append(getattr(box, f"interval{way}"))
    return Bbox(np.transpose(ends))


def _note_place(frames: Frames, note: Mark, way: str) -> float:
    """On a log axis Plotly places a note in decades, though a shape in the data's units."""
    frame, on_data = _frame_of(frames, note, way)
    in_decades = on_data and getattr(frame, f"get_{way}scale")() == "log"
    return 10.0 ** note[way] if in_decades else note[way]


def _outline(shape: Mark, transform: Transform) -> Artist:
    pen = stroke(shape.get("line", {}))
    if shape["type"] == "path":
        return Line2D(*_corners(shape["path"]), transform=transform, **pen)
    x0, x1, y0, y1 = (shape[key] for key in ("x0", "x1", "y0", "y1"))
    if shape["type"] == "line":
        return Line2D([x0, x1], [y0, y1], transform=transform, alpha=shape.get("opacity"), **pen)
    if shape.get("xsizemode") == "pixel":  # a ring about a point
        ring: Any = {"marker": "o", "ms": (x1 - x0) * POINTS_PER_PIXEL, "mfc": "none"}
        x, y = shape["xanchor"], shape["yanchor"]
        return Line2D([x], [y], transform=transform, mew=pen["linewidth"], **ring, **pen)
    pen["edgecolor"], pen["facecolor"] = pen.pop("color"), paint(shape.get("fillcolor", "none"))
    pen |= {"transform": transform, "alpha": shape.get("opacity")}
    if shape["type"] == "circle":
        return Ellipse(((x0 + x1) / 2, (y0 + y1) / 2), x1 - x0, y1 - y0, **pen)
    return Rectangle((x0, y0), x1 - x0, y1 - y0, **pen)


def _corners(path: str) -> np.ndarray:
    """Return the x and y (2, n) of an SVG path of straight strokes, with NaN between its parts."""
    corners: list[tuple[float, ...]] = []
    for command, numbers in re.findall(r"([MLHV])([^A-Z]+)", path):
        values = tuple(map(float, numbers.split(",")))
        if command == "M":
            corners.append((np.nan, np.nan))
        elif command == "H":
            values = (values[0], corners[-1][1])
        elif command == "V":
            values = (corners[-1][0], values[0])
        corners.append(values)
    return np.reshape(corners, (-1, 2)).T
