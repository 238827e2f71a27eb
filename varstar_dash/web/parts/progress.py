"""A bar and a Cancel button for work that runs in the background."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from varstar_dash.errors import VarstarError
from varstar_dash.web.figures.base import message_figure
from varstar_dash.web.form import Form
from varstar_dash.web.jobs.polling import Job, cancel, leave
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.panels import attributes


def job_box(id: str) -> html.Div:
    """Return the place where `register_job` shows progress, and failures."""
    bar = html.Div(
        [
            html.Span(id=f"{id}-task", className="quiet"),
            html.Progress(id=f"{id}-bar", max="1", **attributes(aria_label="Progress")),
            button("Cancel", help="Stop this computation.", id=f"{id}-cancel"),
        ],
        id=f"{id}-running",
        className="job",
        hidden=True,
    )
    timer = dcc.Interval(id=f"{id}-timer", interval=150, max_intervals=0)
    return html.Div([bar, html.Div(id=f"{id}-problem"), timer, dcc.Store(id=f"{id}-key")])


def register_job(
    app: Dash,
    form: Form[Any],
    id: str,
    *outputs: Output,
    on: Sequence[str],
    reads: Sequence[str] = (),
    extra: Sequence[Input | State] = (),
    start: Callable[..., Job | None],
    show: Callable[..., Any],
) -> None:
    """Fill `outputs` from a background job.

    `start(view, *extra)` calls `jobs.poll`, or returns None if nothing is wanted now. When the job
    is done, `show(view, result, *extra)` returns the outputs as a callback would. Meanwhile the
    old figures and children are cleared, so that they cannot pass for the new ones.
    """
    waiting = {"figure": message_figure("Computing…"), "children": None}
    cleared = [waiting.get(output.component_property, no_update) for output in outputs]
    unchanged = [no_update] * len(outputs)

    @form.callback(
        app,
        Output(f"{id}-problem", "children"),
        Output(f"{id}-running", "hidden"),
        Output(f"{id}-timer", "max_intervals"),
        Output(f"{id}-key", "data"),
        Output(f"{id}-task", "children"),
        Output(f"{id}-bar", "value"),
        *outputs,
        on=on,
        reads=reads,
        extra=[
            Input(f"{id}-timer", "n_intervals"),
            Input(f"{id}-cancel", "n_clicks"),
            State(f"{id}-key", "data"),
            *extra,
        ],
    )
    def follow(view: Any, ticks: Any, clicks: Any, key: Any, *rest: Any) -> list[Any]:
        if f"{id}-cancel" in ctx.triggered_prop_ids.values():
            cancel(key)
            raise VarstarError("Cancelled. Change a setting or reload to start again.")
        job = start(view, *rest)
        if job is None or job.key != key:
            leave(key)  # nothing on this page waits for the old job any more
        if job is None:
            return [None, True, no_update, None, "", "0", *unchanged]
        if job.state == "done":
            answer = show(view, job.result, *rest)
            shown = [answer] if len(outputs) == 1 else answer
            return [None, True, no_update, None, "", "0", *shown]
        if job.state != "running":
            raise VarstarError(job.message)
        # The timer fires once per answer: Dash drops an answer that a newer request overtakes.
        once_more = ticks + 1 if isinstance(ticks, int) else 1
        meanwhile = unchanged if job.key == key else cleared
        return [None, False, once_more, job.key, job.task, str(job.fraction), *meanwhile]
