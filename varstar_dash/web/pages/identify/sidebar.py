"""The controls: files, references, ephemeris, and how the file in view is read."""

from contextlib import suppress
from dataclasses import replace

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from varstar_dash.analysis.identify.reading import column_names
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import TooLarge
from varstar_dash.web.cache.shelves import cached
from varstar_dash.web.editions import EDITIONS
from varstar_dash.web.pages.identify.results import pipeline_of, subject_of
from varstar_dash.web.pages.identify.uploads import FILES, EditedFile, drop_zone, in_view
from varstar_dash.web.pages.identify.view import FORM, View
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
_MOST_ENTRIES = 300


def sidebar(view: View) -> list[Component]:
    def days(name: str, label: str, help: str) -> html.Div:
        binding = FORM.bind(view, name)
        return controls.number(binding, label, help=help, allowNegative=False, hideControls=True)

    def reading(name: str) -> html.Div:
        label, help = _READING[name]
        return controls.select({"id": FORM.id(name), "value": ""}, label, {"": ""}, help=help)

    # The view names its spectra, so that the page notices when they are replaced or removed.
    view = replace(view, spectra=view.spectra or next(iter(collections_of(["spectra"])), ""))
    spectra = controls.select(
        FORM.bind(view, "spectra"),
        "Reference for spectra",
        {view.spectra: view.spectra},
        help="The labelled spectra against which a dropped spectrum is scored.",
    )
    limits = controls.row(
        days("shortest", "From (days)", "The shortest period to try."),
        days("longest", "To (days)", "The longest, within the data's span."),
    )
    columns = section(
        "How it is read",
        controls.row(reading("band"), reading("star")),
        *map(reading, ("time", "mag", "err")),
    )
    return [
        section("Files", *drop_zone(), FORM.hidden(view, "file")),
        html.Div(_ephemeris(), className="with-files without-spectrum"),
        html.Div(columns, className="with-files"),
        section("Period search", limits),
        section(
            "Compare with",
            collection_picker(FORM, view, "Reference"),
            html.Div(controls.method_switch(FORM.bind(view, "method")), className="with-curve"),
            html.Div(spectra, className="with-files"),
        ),
    ]


def _ephemeris() -> html.Div:
    def box(name: str, label: str, help: str) -> html.Div:
        # Mantine's boxes report typing late, when another file may be in view.
        typed = dcc.Input(id=FORM.id(name), value="", autoComplete="off", className="typed")
        return controls.helped(html.Label([label, typed], className="label"), help)

    return section(
        "Ephemeris",
        box("period", "Period (days)", "Type a period, or nudge it with the up and down keys."),
        html.Div(
            [
                controls.button("−", help="Shorten the period a little.", **attributes(data_by=-1)),
                controls.button("+", help="Lengthen the period a little.", **attributes(data_by=1)),
                controls.button("× 2", help="Double the period.", **attributes(data_times=2)),
                controls.button("÷ 2", help="Halve the period.", **attributes(data_times=0.5)),
                controls.button(
                    "Reset",
                    help="Go back to the period and epoch that were found.",
                    **attributes(data_reset=""),
                ),
            ],
            className="row refolds",
        ),
        box("epoch", "Epoch", "The time of phase 0: a full Julian date, or on the file's scale."),
    )


def register_sidebar(app: Dash) -> None:
    @FORM.callback(
        app, *(Output(FORM.id(name), "data") for name in _READING), on=["file"], extra=[FILES]
    )
    def offer(view: View, stored: object) -> list[object]:
        file = in_view(view, stored)
        menus, edits = (_reading_menus(view, file), file.edits) if file else ({}, {})
        return [
            controls.options({"": "automatic", value: value or "automatic", **menus.get(name, {})})
            for name in _READING
            for value in [edits.get(name, "")]
        ]

    @FORM.callback(
        app, Output(FORM.id("spectra"), "data"), on=["spectra"], extra=[Input(EDITIONS, "data")]
    )
    def offer_spectra(view: View, _: object) -> object:
        labels = labelled(collections_of(["spectra"]))
        return controls.options({view.spectra: view.spectra or "none", **labels})


def _reading_menus(view: View, file: EditedFile) -> dict[str, dict[str, str]]:
    """Return each list's entries. A file that gives no light curve still offers its columns."""
    try:
        curve = subject_of(pipeline_of(view), file).curve
    except TooLarge:
        return {}
    except VarstarError:
        with suppress(VarstarError):
            file.upload.check()
            return _column_menus(cached(column_names, file.upload))
        return {}
    menus = _column_menus(list(curve.columns))
    menus["band"] = _with_points(curve.bands) or {band: band for band in _COMMON_BANDS}
    menus["star"] = _with_points(curve.stars)
    taken = curve.time_column, curve.mag_column, curve.err_column, curve.band, curve.star
    for name, used in zip(_READING, taken, strict=True):
        if not file.edits.get(name):
            menus[name] = {"": f"{used} (auto)" if used else "none", **menus[name]}
    return menus


def _column_menus(names: list[str]) -> dict[str, dict[str, str]]:
    columns = {name: name for name in names}
    return {"time": columns, "mag": columns, "err": {"none": "none", **columns}}


def _with_points(points: dict[str, int]) -> dict[str, str]:
    return {name: f"{name} · {points[name]:,}" for name in list(points)[:_MOST_ENTRIES] if name}
