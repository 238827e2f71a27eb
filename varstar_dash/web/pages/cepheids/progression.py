"""The Hertzsprung progression as a picture: curves stacked by period."""

from typing import Any

import numpy as np
from dash import Dash, Output, html, no_update
from plotly.colors import make_colorscale, sample_colorscale

from varstar_dash.analysis.cepheids.progression import MOST_STEPS, Progression, progression
from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import PIXELS
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.figures.base import Figure, Trace, axis, figure, line, plain
from varstar_dash.web.figures.palette import BLUE, PURPLE, VERMILION
from varstar_dash.web.figures.subplots import TOP, column_title, domains, following, inches, suffix
from varstar_dash.web.pages.cepheids.fit import class_shown, samples
from varstar_dash.web.pages.cepheids.view import FORM, PROGRESSION, View
from varstar_dash.web.pages.cepheids.zoom import zoomed
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import register_figure
from varstar_dash.web.parts.panels import plot_panel

_PIXELS_SHOWN = np.arange(-PIXELS // 2, 3 * PIXELS // 2 + 1, 8)
_HEIGHT = 3.6  # of a curve, in steps: enough to see a bump, and neighbours nest without crossing
_PHASE_AXIS: Any = {"range": [-0.5, 1.5], "tickvals": [0, 0.5, 1], "ticktext": ["0", "0.5", "1"]}
_TICKS = np.outer(10.0 ** np.arange(-2, 4), [1, 1.5, 2, 3, 5, 7]).ravel()
_CAPTION = (
    "Each line is the median curve of the stronger half of the stars in one step of period, "
    "brighter upward, scaled to one height and aligned on its first harmonic. In FU Cepheids a "
    "bump climbs the falling branch, passes maximum light near 10 days, and moves down the rising "
    "branch. Click a line to inspect the star that is most like it."
)


def progression_panel(view: View) -> list[Any]:
    steps = controls.whole_number(
        FORM.bind(view, "steps"),
        "Steps",
        help="How many equal steps of log P to split the stars into. A step needs three stars.",
        min=1,
        max=MOST_STEPS,
    )
    picture = plot_panel(
        FORM.id("progression"),
        "Median curves, stacked by period",
        height="max(100cqh - 106px, 430px)",
        tools=[steps],
        linked=True,
        redrawn=True,
    )
    return [picture, html.P(_CAPTION, className="caption")]


def register_progression(app: Dash) -> None:
    @FORM.callback(app, Output(FORM.id("progression"), "figure"), on=[*PROGRESSION, "picture"])
    def draw(view: View) -> Any:
        return _figure(view) if view.picture == "progression" else no_update

    def save(view: View) -> tuple[str, Figure]:
        return f"{view.collection}-{class_shown(view)}-progression", _figure(view)

    register_figure(app, FORM, FORM.id("progression"), PROGRESSION, save)


def _figure(view: View) -> Figure:
    stacks: dict[str, Progression] = {}
    excuses = []
    for galaxy, sample in samples(view).items():
        try:
            stacks[galaxy] = cached(progression, sample, method=view.method, steps=view.steps)
        except VarstarError as error:
            excuses.append(str(error))
    if not stacks:
        raise VarstarError(excuses[0])
    star_class = sample.column("class").iloc[0]
    whole = progression_figure(
        {f"{galaxy} {star_class}": stack for galaxy, stack in stacks.items()},
        simulated=sample.collection.simulated,
        note="Galaxies with under three stars are not shown" if excuses else "",
    )
    axes = [*(f"xaxis{suffix(at)}" for at in range(len(stacks))), "yaxis"]
    return zoomed(whole, "stack_zoom", axes, view.stack_zoom)


def progression_figure(stacks: dict[str, Progression], *, simulated: bool, note: str) -> Figure:
    """Draw one column for each title in `stacks`, on a shared scale of period."""
    height = _HEIGHT * min(stack.width for stack in stacks.values())
    levels = np.concatenate([stack.table["log_period"] for stack in stacks.values()])
    span = [levels.min() - 0.7 * height, levels.max() + 0.7 * height]
    ticks = _TICKS[(np.log10(_TICKS) > span[0]) & (np.log10(_TICKS) < span[1])]
    if len(ticks) < 3:
        ticks = 10 ** np.linspace(span[0], span[1], 7)[1:-1]
    shades = make_colorscale([BLUE, PURPLE, VERMILION])
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for at, (title, left) in enumerate(zip(stacks, domains(len(stacks), 0.02), strict=True)):
        own, stack = suffix(at), stacks[title]
        layout[f"xaxis{own}"] = axis("Phase", domain=left, anchor=f"y{own}", **_PHASE_AXIS)
        layout[f"yaxis{own}"] = axis(
            "" if at else "P (days)",
            domain=[0, TOP],
            anchor=f"x{own}",
            range=span,
            showgrid=False,
            tickvals=np.log10(ticks).tolist(),
            ticktext=[f"{day:.3g}" if day < 100 else f"{day:.0f}" for day in ticks],
            **(following("y") if at else {}),
        )
        layout["annotations"].append(column_title(title, left))
        for curve, step in zip(stack.curves, stack.table.itertuples(), strict=True):
            y = step.log_period + height * (0.5 - curve[_PIXELS_SHOWN % PIXELS])
            words = f"{10**step.log_period:.3g} d, {step.stars:,} stars<br>most like %{{hovertext}}"
            hover = {
                "hovertext": [plain(step.id)] * len(y),
                "hovertemplate": f"{words}<extra></extra>",
            }
            where = {"xaxis": f"x{own}", "yaxis": f"y{own}", "hoverinfo": "all"}
            (colour,) = sample_colorscale(shades, np.interp(step.log_period, span, [0, 1]))
            traces.append(line(_PIXELS_SHOWN / PIXELS, y, colour, width=1.8) | hover | where)
    if len(stacks) == 1:  # stretched across the page, the curves are too flat to show a bump
        layout["margin"] = {"l": 150, "r": 110, "t": 16, "b": 38}
    meta = {"inches": inches(len(stacks), 5.5)}
    return figure(traces, simulated=simulated, note=note, meta=meta, **layout)
