"""Controls. Each takes `form.bind(view, field)` and a sentence of help."""

import json
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html

from varstar_dash.analysis.shapes.options import LARGEST_SEED, MOST_COMPONENTS
from varstar_dash.web.form import Form
from varstar_dash.web.parts.panels import attributes

Binding = dict[str, Any]


def helped(control: Any, help: str) -> html.Div:
    """Attach help, shown on hover and, for the control in focus, at the foot of the window."""
    return html.Div(control, title=help, className="field")


def _naming(label: str, shown: bool) -> dict[str, Any]:
    return {"label": label} if shown else attributes(aria_label=label)


def options(choices: Mapping[str, str]) -> list[Any]:
    return [{"value": value, "label": label} for value, label in choices.items()]


def select(
    binding: Binding, label: str, choices: Mapping[str, str], *, help: str, labelled: bool = True
) -> html.Div:
    control = dmc.Select(
        data=options(choices),
        size="xs",
        allowDeselect=False,
        maxDropdownHeight=480,
        comboboxProps={"width": "max-content", "position": "bottom-start", "keepMounted": False},
        **_naming(label, labelled),
        **binding,
    )
    return helped(control, help)


def segments(
    binding: Binding, label: str, choices: Mapping[str, str], *, help: str, labelled: bool = True
) -> html.Div:
    """Return a row of buttons of which one is down."""
    control = dmc.SegmentedControl(
        data=options(choices),
        size="xs",
        fullWidth=True,
        transitionDuration=0,
        **attributes(aria_label=label),
        **binding,
    )
    return helped([html.Span(label, className="label") if labelled else None, control], help)


def number(binding: Binding, label: str, *, help: str, **limits: Any) -> html.Div:
    """Return a number box. `limits` are NumberInput's: min, max, step, placeholder…"""
    control = dmc.NumberInput(label=label, size="xs", debounce=350, **limits, **binding)
    return helped(control, help)


def whole_number(binding: Binding, label: str, *, help: str, **limits: Any) -> html.Div:
    return number(binding, label, help=help, allowDecimal=False, **limits)


def toggle(binding: Binding, label: str, *, help: str) -> html.Div:
    return helped(dmc.Checkbox(label=label, size="xs", **binding), help)


def button(label: str, *, help: str, **options: Any) -> html.Button:
    """Return a button. It takes an `id` for a callback, or `sets(...)` to change fields."""
    return html.Button(label, title=help, className="button", **options)


def sets(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the attribute that makes a button set fields of the view, without the server."""
    return attributes(data_sets=json.dumps(values))


def row(*controls: Any) -> html.Div:
    return html.Div(list(controls), className="row")


def method_switch(binding: Binding) -> html.Div:
    return segments(
        binding,
        "Curves",
        {"smooth": "Smooth", "linear": "Linear (paper)"},
        help="Smooth curves are fitted to the folded points. Linear ones join the points, as in "
        "the paper, so that a star's noise counts as part of its shape.",
    )


def period_range(form: Form[Any], view: Any) -> html.Div:
    """Return the boxes of the fields `shortest` and `longest`."""
    ends = {"shortest": ("Period from", "at least"), "longest": ("to (days)", "at most")}
    boxes = [
        number(
            form.bind(view, name),
            label,
            help=f"Fit only stars whose period is {bound} this many days.",
            min=0,
            placeholder="any",
            hideControls=True,
        )
        for name, (label, bound) in ends.items()
    ]
    return row(*boxes)


def text(binding: Binding, label: str, *, help: str, **options: Any) -> html.Div:
    """Return a box whose text counts on Enter, or when it is left."""
    plain: dict[str, Any] = {"autoComplete": "off", "spellCheck": False}
    box = dmc.TextInput(label=label, size="xs", debounce=True, **plain, **options, **binding)
    return helped(box, help)


def filter_box(form: Form[Any], view: Any) -> html.Div:
    """Return the box of the field `where`."""
    return text(
        form.bind(view, "where"),
        "Filter",
        help="Keep the stars that meet a condition on any columns, such as V - I < 0.8 and "
        "period > 2. Put a name with spaces or brackets in quotes. Enter applies it.",
        placeholder="such as amplitude > 0.5",
    )


def components_and_seed(form: Form[Any], view: Any) -> html.Div:
    """Return the boxes of the fields `components` and `seed`."""
    count = whole_number(
        form.bind(view, "components"),
        "Components",
        help="How many PCs and ICs to keep. Left empty, it is the fewest that hold 85% of the "
        "variance.",
        min=1,
        max=MOST_COMPONENTS,
        placeholder="auto",
    )
    seed = whole_number(
        form.bind(view, "seed"),
        "Seed",
        help="Fixes every random choice, such as where ICA starts. A sound result barely depends "
        "on it.",
        min=0,
        max=LARGEST_SEED,
    )
    return row(count, seed)
