"""Dropped files. The server keeps their bytes; the tab keeps their keys, each with its edits."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, TypeVar

from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component
from pydantic import Field, TypeAdapter, ValidationError

from varstar_dash.analysis.identify.pipeline import Ephemeris
from varstar_dash.analysis.identify.reading import Reading
from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.web.http.uploads import UPLOAD_MB, Upload
from varstar_dash.web.pages.identify.view import FORM, View
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.panels import attributes
from varstar_dash.web.views import defaults, from_values

MOST_FILES = 500

FILES = Input(FORM.id("uploads"), "data")
"""A list of `EditedFile` as dictionaries, which `identify.js` keeps."""
EDITS = (*defaults(Reading), *defaults(Ephemeris))
"""What can be changed for one file. Each has a box, which shows the file in view."""

T = TypeVar("T")


@dataclass(frozen=True)
class EditedFile:
    """`edits` are as the boxes hold them, so they may be unusable."""

    upload: Upload
    edits: dict[str, str] = field(default_factory=dict)

    def edited(self, kind: type[T]) -> T:
        """Return the file's `Reading` or its `Ephemeris`."""
        return from_values(kind, {name: self.edits.get(name) for name in defaults(kind)})

    def options(self) -> dict[str, object]:
        """Return the edits as `identify` takes them, or as they were typed if they are unusable."""
        try:
            values = asdict(self.edited(Reading)) | asdict(self.edited(Ephemeris))
        except VarstarError:
            values = dict(self.edits)
        return {name: value for name, value in values.items() if value not in ("", None)}


_FILES = TypeAdapter(Annotated[list[EditedFile], Field(max_length=MOST_FILES)])


def files_of(stored: object) -> list[EditedFile]:
    try:
        return _FILES.validate_python(stored or [])
    except ValidationError as error:
        raise VarstarError("This tab's list of files is damaged. Press Remove all.") from error


def in_view(view: View, stored: object) -> EditedFile | None:
    files = files_of(stored)
    return files[min(view.file, len(files)) - 1] if files else None


def drop_zone() -> list[Component]:
    """Return the button that takes files, the buttons that remove them, and their store."""
    zone = html.Button(
        [html.B("Drop files anywhere"), html.Span("or click to choose", className="quiet")],
        id=FORM.id("drop"),
        className="drop",
        title="Light curves or spectra, one file or many. They are shown to this tab alone.",
        **attributes(
            data_file_mb=ONE_FILE.megabytes,
            data_drop_mb=UPLOAD_MB,
            data_most_files=MOST_FILES,
            data_edits=" ".join(EDITS),
        ),
    )
    removal = [
        button(
            "Remove this",
            help="Take the file in view off the page.",
            **attributes(data_remove="one"),
        ),
        button("Remove all", help="Take every file off the page.", **attributes(data_remove="all")),
    ]
    return [
        zone,
        html.Div(removal, className="row with-files"),
        dcc.Store(id=FORM.id("uploads"), storage_type="session"),
        dcc.Store(id=FORM.id("synced")),
    ]


def register_uploads(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("identify", "sync"),
        Output(FORM.id("synced"), "data"),  # never changed, but without one it skips page loads
        FILES,
        *(Input(FORM.id(name), "value") for name in ("file", *EDITS)),
    )
