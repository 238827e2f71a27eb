"""A whole saved figure: its plots, legend, title, line of small print and metadata."""

import io
import json
import textwrap
import threading
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure as Sheet
from matplotlib.transforms import Bbox

from varstar_dash import __version__
from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import Figure, Trace
from varstar_dash.web.figures.journal.frames import add_frame, finish_axis, settings_of
from varstar_dash.web.figures.journal.marks import draw_note, draw_shape, is_key
from varstar_dash.web.figures.journal.style import SETTINGS, unmarked
from varstar_dash.web.figures.journal.traces import axes_of, draw_traces, legend_key

_INCHES = (3.6, 2.8)
_MOST_INCHES = 20
_GAP = 0.04  # inches
_DRAWING = threading.Lock()  # matplotlib's settings belong to the whole process


def figure_bytes(
    figure: Figure, kind: str, *, small_print: str = "", record: Mapping[str, Any] | None = None
) -> bytes:
    """Return an "svg", "pdf" or "png" whose metadata hold `record` as JSON.

    `layout.meta` may give a `title`, in plain text, and the size of the plots in `inches`.
    """
    title, creator = _meta(figure).get("title"), f"varstar-dash {__version__}"
    metadata = {
        "Title": title or small_print,
        "Software" if kind == "png" else "Creator": creator,
        "Subject" if kind == "pdf" else "Description": json.dumps(record or {}),
    }
    with _DRAWING, mpl.rc_context(SETTINGS):
        sheet, buffer = draw_sheet(figure, small_print), io.BytesIO()
        extent = sheet.get_tightbbox().padded(0.03)
        if max(extent.size) > _MOST_INCHES:
            raise VarstarError(f"This figure would be over {_MOST_INCHES} inches across.")
        sheet.savefig(buffer, format=kind, dpi=400, bbox_inches=extent, metadata=metadata)
    return buffer.getvalue()


def draw_sheet(figure: Figure, small_print: str = "") -> Sheet:
    layout, meta = figure["layout"], _meta(figure)
    width, height = meta.get("inches", _INCHES)
    sheet = Sheet(figsize=(width, height))
    pairs = dict.fromkeys(map(axes_of, figure["data"]))
    frames = {pair: add_frame(sheet, layout, *pair) for pair in pairs}
    traces = [trace for trace in figure["data"] if trace.get("visible", True) is True]
    draw_traces(frames, layout, traces)
    for pair, frame in frames.items():
        for name in pair:
            finish_axis(frame, name[0], settings_of(layout, name))
    _align_titles(sheet)
    for shape in layout.get("shapes") or []:
        draw_shape(sheet, frames, shape)
    notes = layout.get("annotations") or []
    for note in notes:
        draw_note(sheet, frames, note)
    if not any(map(is_key, notes)):
        _legend(sheet, traces)
    if title := meta.get("title"):
        _caption(sheet, title, 8, above=True)
    if small_print:
        _caption(sheet, small_print, 4.5, above=False)
    return sheet


def _meta(figure: Figure) -> dict[str, Any]:
    return figure["layout"].get("meta") or {}


def _drawn(sheet: Sheet) -> Bbox:
    """Return the box about all that is drawn so far, and a gap, in shares of the sheet."""
    to_shares = sheet.dpi_scale_trans - sheet.transFigure
    return sheet.get_tightbbox().padded(_GAP).transformed(to_shares)


def _align_titles(sheet: Sheet) -> None:
    """Line up the titles of stacked panels, whatever the widths of their ticks."""
    titled = [frame for frame in sheet.axes if frame.get_ylabel()]
    if len(titled) < 2:
        return
    sheet.get_tightbbox()  # places the titles
    for column in {frame.bbox.x0 for frame in titled}:
        stack = [frame for frame in titled if frame.bbox.x0 == column]
        left = min(frame.yaxis.label.get_position()[0] for frame in stack)
        for frame in stack:
            frame.yaxis.set_label_coords((left - column) / frame.bbox.width, 0.5)


def _caption(sheet: Sheet, text: str, size: float, *, above: bool) -> None:
    letters = int(sheet.get_figwidth() * 135 / size)
    lines = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
    if above:
        sheet.text(0.5, _drawn(sheet).y1, lines, size=size, ha="center", va="bottom")
    else:
        sheet.text(1, _drawn(sheet).y0, lines, size=size, ha="right", va="top", color="0.45")


def _legend(sheet: Sheet, traces: list[Trace]) -> None:
    keys = {
        unmarked(trace["name"]): legend_key(trace)
        for trace in sorted(traces, key=lambda trace: trace.get("legendrank", 1000))
        if trace.get("name") and trace.get("showlegend", True) and trace.get("type") != "heatmap"
    }
    if keys:
        sheet.legend(
            keys.values(),
            keys,
            loc="lower center",
            bbox_to_anchor=(0.5, _drawn(sheet).y1),
            ncols=max(int(sheet.get_figwidth() * 17 // (max(map(len, keys)) + 4)), 1),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=1.4,
            handletextpad=0.3,
            columnspacing=0.8,
        )
