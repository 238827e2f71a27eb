"""The controls: files, references, ephemeris, and how the file in view is read."""

from contextlib import suppress
from typing import Any

from dash import Dash, Input, Output, html

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import known_names, name_columns
from varstar_dash.formats.curves.reader import LightCurve
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.web.pages.identify import results
from varstar_dash.web.pages.identify.uploads import FILES, Upload, chosen, drop_zone
from varstar_dash.web.pages.identify.view import FORM, READING, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.collection import collection_picker, collections_of, labelled
from varstar_dash.web.parts.panels import attributes, section

_READING = {
    "time": ("Time", "The column of times, in days. Any offset will do."),
    "mag": ("Magnitude or flux", "The column of brightness. Fluxes become magnitudes."),
    "err": ("Error", "The column of errors, or none to weight all points equally."),
    "band": ("Band", "One band is read at a time. If the file names none, you can name it here."),
    "star": ("Star", "The star to read from a file that holds several."),
}
_COMMON_BANDS = ("I", "V", "R", "B", "g", "r", "G")
_MOST_CHOICES = 300


def sidebar(view: View) -> list[Any]:
    def days(name: str, label: str, help: str, **options: Any) -> html.Div:
        binding = FORM.bind(view, name)
        return controls.number(binding, label, help=help, allowNegative=name == "epoch", **options)

    def reading(name: str) -> html.Div:
        label, help = _READING[name]
        value = getattr(view, name)
        return controls.select(FORM.bind(view, name), label, {value: value}, help=help)

    spectra = controls.select(
        FORM.bind(view, "spectra"),
        "Reference for spectra",
        {view.spectra: view.spectra},
        help="The labelled spectra against which a dropped spectrum is scored.",
    )
    ephemeris = section(
        "Ephemeris",
        days("period", "Period (days)", "Type a period, or nudge it with the arrows."),
        controls.row(
            controls.button("× 2", help="Fold on twice the period.", **attributes(data_times=2)),
            controls.button("÷ 2", help="Fold on half the period.", **attributes(data_times=0.5)),
            controls.button(
                "Reset",
                help="Go back to the period and epoch that were found.",
                **controls.sets({"period": "", "epoch": ""}),
            ),
        ),
        days("epoch", "Epoch", "The time of phase 0, on the file's own scale.", hideControls=True),
    )
    limits = controls.row(
        days("shortest", "From (days)", "The shortest period to try.", hideControls=True),
        days("longest", "To (days)", "The longest, within the data's span.", hideControls=True),
    )
    columns = section(
        "How it is read",
        controls.row(reading("band"), reading("star")),
        *map(reading, ("time", "mag", "err")),
    )
    return [
        section("Files", *drop_zone(), FORM.hidden(view, "file")),
        html.Div(ephemeris, className="with-curve"),
        html.Div(columns, className="with-files"),
        section("Period search", limits),
        section(
            "Compare with",
            collection_picker(FORM, view, "Reference"),
            html.Div(controls.method_switch(FORM.bind(view, "method")), className="with-curve"),
            html.Div(spectra, className="with-files"),
        ),
    ]


def register_sidebar(app: Dash) -> None:
    @FORM.callback(
        app,
        *(Output(FORM.id(name), "data") for name in READING),
        on=[*READING, "file"],
        extra=[FILES],
    )
    def offer(view: View, files: Any) -> list[Any]:
        upload = chosen(view, files)
        offered = _reading_choices(upload, view) if upload else {}
        return [
            controls.options(
                {"": "automatic", value: value or "automatic", **offered.get(name, {})}
            )
            for name in READING
            for value in [getattr(view, name)]
        ]

    @FORM.callback(
        app, Output(FORM.id("spectra"), "data"), on=["spectra"], extra=[Input("revisit", "data")]
    )
    def offer_spectra(view: View, *_: Any) -> list[Any]:
        labels = labelled(collections_of(["spectra"]))
        first = next(iter(labels), "")
        listed = {"": labels.pop(first, "none imported"), **labels}
        return controls.options({view.spectra: view.spectra, **listed})


def _reading_choices(upload: Upload, view: View) -> dict[str, dict[str, str]]:
    """Return each list's entries. A file that cannot be read still offers its columns."""
    curve = None
    with suppress(VarstarError):
        curve = results.light_curve(upload, view)
    columns = {name: name for name in (curve.columns if curve else _columns(upload))}
    offered = {"time": columns, "mag": columns, "err": {"none": "none", **columns}}
    if curve is None:
        return offered
    offered["band"] = _counted(curve.bands) or {band: band for band in _COMMON_BANDS}
    offered["star"] = _counted(curve.stars)
    for name, used in _used(curve).items():
        if not getattr(view, name):
            offered[name] = {"": f"{used} (auto)" if used else "none", **offered[name]}
    return offered


def _used(curve: LightCurve) -> dict[str, str | None]:
    used = curve.time_column, curve.mag_column, curve.err_column, curve.band, curve.star
    return dict(zip(READING, used, strict=True))


def _counted(points: dict[str, int]) -> dict[str, str]:
    return {name: f"{name} · {points[name]:,}" for name in list(points)[:_MOST_CHOICES] if name}


def _columns(upload: Upload) -> list[str]:
    try:
        return name_columns(read_table(upload.source(), expect=known_names())).columns
    except VarstarError:
        return []
