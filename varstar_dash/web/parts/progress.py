"""A bar and a Cancel button for work that runs in the background."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from varstar_dash.web.editions import REFRESH
from varstar_dash.web.figures.base import message_figure
from varstar_dash.web.form import Callback, Form
from varstar_dash.web.jobs.polling import (
    CANCELLED,
    COMPUTING,
    Job,
    Unfinished,
    cancel,
    leave,
    resume,
)
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.panels import attributes, sentence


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
    again = button("Start again", help="Run this computation again.", id=f"{id}-again", hidden=True)
    stopped = html.Div([html.Div(id=f"{id}-problem"), again], className="stopped")
    timer = dcc.Interval(id=f"{id}-timer", interval=150, max_intervals=0)
    return html.Div([bar, stopped, timer, dcc.Store(id=f"{id}-key"), dcc.Store(id=f"{id}-wanted")])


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
    unchanged = [no_update] * len(outputs)

    def cleared(words: str) -> list[Any]:
        blanks = {"figure": message_figure(words), "children": None}
        return [blanks.get(output.component_property, no_update) for output in outputs]

    def ended(shown: Sequence[Any], problem: str = "") -> list[Any]:
        reason = sentence(problem, "note" if problem == CANCELLED else "problem")
        return [reason if problem else None, not problem, True, no_update, None, "", "0", *shown]

    @form.callback(
        app,
        Output(f"{id}-problem", "children"),
        Output(f"{id}-again", "hidden"),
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
            Input(f"{id}-again", "n_clicks"),
            Input(f"{id}-wanted", "data"),
            State(f"{id}-key", "data"),
            *extra,
        ],
    )
    def follow(view: Any, ticks: Any, _: Any, __: Any, ___: Any, key: Any, *rest: Any) -> list[Any]:
        causes = set(ctx.triggered_prop_ids.values())
        if f"{id}-cancel" in causes and key:
            cancel(key)
            return ended(cleared(CANCELLED), CANCELLED)
        job = start(view, *rest)
        automatic = {REFRESH, *(f"{id}-{name}" for name in ("timer", "wanted", "cancel"))}
        by_user = not causes or causes - automatic
        if job and (f"{id}-again" in causes or (by_user and job.state == "cancelled")):
            resume(job.key)
            job = start(view, *rest)
        if job is None or job.key != key:
            leave(key)  # nothing on this page waits for the old job any more
        if job is None:
            return ended(unchanged)
        if job.state == "done":
            answer = show(view, job.result, *rest)
            return ended([answer] if len(outputs) == 1 else answer)
        if job.state != "running":
            return ended(cleared(job.message), job.message)
        # The timer fires once per answer: Dash drops an answer that a newer request overtakes.
        once_more = ticks + 1 if isinstance(ticks, int) else 1
        going_on = job.key == key and not by_user
        problem, shown = (no_update, unchanged) if going_on else (None, cleared(COMPUTING))
        return [problem, True, False, once_more, job.key, job.task, str(job.fraction), *shown]


def after_job(
    app: Dash, form: Form[Any], id: str, *outputs: Output, on: Sequence[str]
) -> Callable[[Callback], Callback]:
    """Register `function(view)`, which needs the `finished` result of the job in the box `id`.

    It is called again whenever that job starts, ends, fails or is cancelled.
    """

    def register(function: Callback) -> Callback:
        @form.callback(app, *outputs, on=on, extra=[Input(f"{id}-problem", "children")])
        def respond(view: Any, _: Any) -> Any:
            try:
                return function(view)
            except Unfinished:
                # The result may have left the cache, and then the box is not following its job.
                set_props(f"{id}-wanted", {"data": time.time()})
                raise

        return function

    return register
