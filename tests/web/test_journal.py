import io
import json

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import Image

from varstar_dash.errors import VarstarError
from varstar_dash.science.photometry import Photometry
from varstar_dash.web.figures.base import axis, figure, line, plain, typed
from varstar_dash.web.figures.journal.sheet import draw_sheet, figure_bytes
from varstar_dash.web.figures.light_curve import series_figure
from varstar_dash.web.figures.screen import Screen

RED = "#ff0000"


def plot(traces=(), across=None, up=None, **layout):
    traces = traces or [line([0, 1], [0, 1], "#000000")]
    across, up = across or axis("x", range=[0, 1]), up or axis("y", range=[0, 1])
    return figure(traces, simulated=False, xaxis=across, yaxis=up, **layout)


def pixels(drawing):
    return imread(io.BytesIO(figure_bytes(drawing, "png")))


def red_box(drawing):
    """Where there is red, as [left, right, bottom, top] in shares of the black frame."""
    red, green = np.moveaxis(pixels(drawing)[::-1, :, :2], -1, 0)
    dark = red < 0.3
    rows, columns = (np.flatnonzero(dark.mean(axis=way) > 0.5) for way in (1, 0))
    y, x = np.nonzero((red > 0.9) & (green < 0.3))
    shares = [(at - frame[0]) / np.ptp(frame) for at, frame in ((x, columns), (y, rows))]
    return [end for share in shares for end in (share.min(), share.max())]


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "line", "x0": -50, "x1": 50, "y0": 0.4, "y1": 0.6},
        {"type": "path", "path": "M-50,0.4L50,0.6"},
        {"type": "rect", "x0": -50, "x1": 50, "y0": 0.495, "y1": 0.505, "fillcolor": RED},
    ],
)
def test_a_shape_stops_at_the_frame(shape):
    drawing = plot(shapes=[shape | {"line": {"color": RED}}])
    assert pixels(drawing).shape == pixels(plot()).shape
    assert red_box(drawing) == pytest.approx([0, 1, 0.5, 0.5], abs=0.02)


def test_a_label_beyond_the_zoom_is_not_drawn():
    notes = [{"x": x, "y": 1, "yref": "paper", "text": f"at {x}"} for x in (0.5, 1.1, 90)]
    assert [text.get_text() for text in draw_sheet(plot(annotations=notes)).texts] == ["at 0.5"]


def test_a_log_axis_has_its_range_in_decades_and_its_shapes_in_days():
    mark = {"type": "line", "yref": "paper", "x0": 10, "x1": 10, "y0": 0, "y1": 1}
    drawing = plot(
        [line([0.1, 1000], [0, 1], "#000000")],
        axis("P", type="log", range=[-1, 3]),
        shapes=[mark | {"line": {"color": RED}}],
    )
    assert red_box(drawing) == pytest.approx([0.5, 0.5, 0, 1], abs=0.02)
    svg = figure_bytes(drawing, "svg").decode()
    assert all(f">{tick}<" in svg for tick in ("0.1", "10", "1000"))


@pytest.mark.parametrize(
    ("mode", "lefts", "bottoms"),
    [
        ("overlay", [0.5, 1.5, 0.5, 1.5], [0, 0, 0, 0]),
        ("stack", [0.5, 1.5, 0.5, 1.5], [0, 0, 3, 4]),
        ("group", [0.5, 1.5, 1, 2], [0, 0, 0, 0]),
    ],
)
def test_bars_lie_over_on_or_beside_each_other(mode, lefts, bottoms):
    bars = [
        {"type": "bar", "name": name, "x": typed([1, 2]), "y": typed(y), "marker": {"color": RED}}
        for name, y in (("FU", [3, 4]), ("FO", [5, 6]))
    ]
    sheet = draw_sheet(plot(bars, barmode=mode, bargap=0))
    drawn = [(bar.get_x(), bar.get_y(), bar.get_height()) for bar in sheet.axes[0].patches]
    assert drawn == list(zip(lefts, bottoms, [3, 4, 5, 6], strict=True))
    assert [text.get_text() for text in sheet.legends[0].texts] == ["FU", "FO"]


def test_a_step_line_holds_its_level_until_the_next_edge():
    steps = line([0, 0.5, 1], [0.2, 0.8, 0.8], RED, shape="hv")
    corners = draw_sheet(plot([steps])).axes[0].lines[0].get_path().vertices
    np.testing.assert_allclose(corners[:3], [[0, 0.2], [0.5, 0.2], [0.5, 0.8]])


def test_ticks_can_be_words_and_a_users_text_stays_text():
    bars = {"type": "bar", "x": ["LMC", plain("<b>$x$")], "y": [1, 2]}
    up = axis("y", tickvals=[1, 2], ticktext=["few", plain("a < b")])
    frame = draw_sheet(plot([bars], axis("x", range=[-0.5, 1.5]), up)).axes[0]
    assert [tick.get_text() for tick in frame.get_xticklabels()] == ["LMC", "<b>$x$"]
    assert [tick.get_text() for tick in frame.get_yticklabels()] == ["few", "a < b"]


def test_a_light_curve_has_each_point_its_error_bar_and_its_whole_date():
    time, mag, err = 2_459_000.0 + np.arange(3), np.array([15.0, 15.5, 16]), np.full(3, 0.1)
    drawing = series_figure(Photometry(time, mag, err), band="I", colour=RED, simulated=False)
    sheet = draw_sheet(drawing)
    np.testing.assert_allclose(sheet.axes[0].collections[0].get_offsets(), np.c_[time, mag])
    (bars,) = sheet.artists
    ends = bars.get_xydata()[np.isfinite(bars.get_xdata())]
    np.testing.assert_allclose(ends, np.c_[time.repeat(2), np.c_[mag - err, mag + err].ravel()])
    assert sheet.axes[0].yaxis_inverted()
    assert ">2459001" in figure_bytes(drawing, "svg").decode()


def test_a_thin_cross_is_drawn_in_the_colour_of_its_line():
    cross = {"symbol": "x-thin", "size": 6, "line": {"color": RED, "width": 1.3}}
    trace = line([0.25], [0.75], "#000000") | {"mode": "markers", "marker": cross}
    assert red_box(plot([trace])) == pytest.approx([0.25, 0.25, 0.75, 0.75], abs=0.02)


def test_a_zoom_into_a_crowd_is_saved_as_vectors_without_the_hidden_traces():
    x, y = np.random.default_rng(0).random((2, 30_000))
    crowd = line(x, y, RED, "FU") | {"mode": "markers"}
    drawing = plot([crowd, line([0, 1], [0, 1], RED, "FO")])
    assert b"<image" in figure_bytes(drawing, "svg")
    screen = Screen(ranges={"xaxis": (0.1, 0), "yaxis": (0, 0.1)}, hidden=["FO"])
    svg = figure_bytes(screen.framed(drawing), "svg")
    assert b"<image" not in svg
    assert (b">FU<" in svg, b">FO<" in svg) == (True, False)
    assert draw_sheet(screen.framed(drawing)).axes[0].get_xlim() == (0.1, 0)


def test_the_title_and_small_print_show_and_the_record_is_in_the_metadata():
    drawing, record = plot(meta={"title": "V* <1> $a$, P = 3 d"}), {"within": "ρ & <x>"}
    svg = figure_bytes(drawing, "svg", small_print="ogle").decode()
    assert ">V* &lt;1&gt; $a$, P = 3 d</text>" in svg
    assert ">ogle</text>" in svg
    png = Image.open(io.BytesIO(figure_bytes(drawing, "png", record=record)))
    assert json.loads(png.text["Description"]) == record


def test_what_cannot_be_drawn_is_refused_and_not_left_out():
    with pytest.raises(VarstarError, match="“violin” cannot be saved"):
        figure_bytes(plot([{"type": "violin", "x": [1], "y": [1]}]), "svg")
    with pytest.raises(VarstarError, match="over 20 inches"):
        figure_bytes(plot(meta={"inches": (105, 70)}), "png")
