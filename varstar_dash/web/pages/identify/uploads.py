"""Dropped files. The server keeps their bytes; the tab keeps their keys and the user's edits."""

import base64
from dataclasses import asdict, dataclass
from typing import Annotated, Any, TypeVar

from dash import Dash, Input, Output, State, dcc, html, no_update
from pydantic import Field, TypeAdapter, ValidationError

from varstar_dash.errors import VarstarError
from varstar_dash.formats.source import ONE_FILE
from varstar_dash.web.app.server import UPLOAD_MB
from varstar_dash.web.cache.shelves import keep, recall
from varstar_dash.web.form import alert
from varstar_dash.web.pages.identify.view import EDITS, FORM, Edits, View
from varstar_dash.web.parts.controls import button
from varstar_dash.web.parts.panels import attributes
from varstar_dash.web.views import from_values

MOST_FILES = 500

FILES = Input(FORM.id("files"), "data")
"""A list of `Upload` as dictionaries."""
ALL_EDITS = Input(FORM.id("edits"), "data")
"""Each upload's `Edits`, by its key."""

T = TypeVar("T")


@dataclass(frozen=True)
class Upload:
    """A file that was refused has a `problem` in place of a `ticket`, its key for `recall`."""

    name: str
    ticket: str = ""
    problem: str = ""

    def source(self) -> tuple[str, bytes]:
        if self.problem:
            raise VarstarError(self.problem)
        return self.name, recall(self.ticket)


@dataclass(frozen=True)
class _Arrival:
    """`identify.js` leaves out the `content`, in base64, of a file that is too large to send."""

    name: str
    size: int
    content: str | None = None


_UPLOADS = TypeAdapter(Annotated[list[Upload], Field(max_length=MOST_FILES)])
_ARRIVALS = TypeAdapter(list[_Arrival])
_EDITS = TypeAdapter(dict[str, dict[str, Any]])


def uploads_of(files: Any) -> list[Upload]:
    return _checked(_UPLOADS, files or [])


def chosen(view: View, files: Any) -> Upload | None:
    uploads = uploads_of(files)
    return uploads[min(view.file, len(uploads)) - 1] if uploads else None


def with_edits(files: Any, edits: Any) -> list[tuple[Upload, Edits]]:
    known = _checked(_EDITS, edits or {})
    return [(one, _valid_edits(known.get(one.ticket, {}))) for one in uploads_of(files)]


def _valid_edits(values: dict[str, Any]) -> Edits:
    try:
        return from_values(Edits, values)
    except VarstarError:
        return Edits()  # a half-typed number, which the page is already explaining


def _checked(adapter: TypeAdapter[T], data: Any) -> T:
    try:
        return adapter.validate_python(data)
    except ValidationError as error:
        raise VarstarError("This tab's list of files is damaged. Press Remove all.") from error


def drop_zone() -> list[Any]:
    """Return the button that takes files, the buttons that remove them, and their stores."""
    zone = html.Button(
        [html.B("Drop files anywhere"), html.Span("or click to choose", className="quiet")],
        id=FORM.id("drop"),
        className="drop",
        title="Light curves or spectra, one file or many. They are shown to this tab alone.",
        **attributes(
            data_choose="",
            data_file_mb=ONE_FILE.megabytes,
            data_drop_mb=UPLOAD_MB,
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
        dcc.Store(id=FORM.id("arriving")),
        dcc.Store(id=FORM.id("files"), storage_type="session"),
        dcc.Store(id=FORM.id("edits"), storage_type="session"),
    ]


def register_uploads(app: Dash) -> None:
    shown = [FORM.output(name) for name in ("file", *EDITS)]
    unedited = [""] * len(EDITS)

    @FORM.callback(
        app,
        Output(FORM.id("arriving"), "data"),
        Output(FILES.component_id, "data"),
        *shown,
        extra=[Input(FORM.id("arriving"), "data"), State(FILES.component_id, "data")],
        prevent_initial_call=True,
        running=[(Output(FORM.id("drop"), "className"), "drop busy", "drop")],
    )
    def receive(view: View, arriving: Any, held: Any) -> list[Any]:
        before, arrivals = uploads_of(held), _checked(_ARRIVALS, arriving or [])
        room = MOST_FILES - len(before)
        if len(arrivals) > room:
            alert(
                f"The page holds {MOST_FILES} files, so the last {len(arrivals) - room:,} were "
                "left out. Remove some, or use the “varstar-dash identify” command."
            )
        if not arrivals[:room]:
            return [None, *[no_update] * (1 + len(shown))]
        after = [*before, *map(_kept, arrivals[:room])]
        return [None, list(map(asdict, after)), len(before) + 1, *unedited]


def _kept(arrival: _Arrival) -> Upload:
    name = arrival.name[:200]
    try:
        ONE_FILE.check_size(name, arrival.size)
        if arrival.content is None:
            raise VarstarError(
                f"{name} was not sent. Drop files, not folders, and at most {UPLOAD_MB} MB at once."
            )
        return Upload(name, keep(base64.b64decode(arrival.content)))
    except VarstarError as error:
        return Upload(name, problem=str(error))
    except ValueError:
        return Upload(name, problem=f"{name} arrived damaged. Drop it again.")
