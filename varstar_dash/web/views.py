"""A view is a frozen dataclass that says what a page shows. It travels as a URL's query."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints
from urllib.parse import parse_qsl, quote, unquote, urlencode

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from varstar_dash.errors import VarstarError
from varstar_dash.science.expression.syntax import LONGEST

V = TypeVar("V")

Name = Annotated[str, Field(max_length=200)]
Names = Annotated[tuple[Name, ...], Field(max_length=200)]

Formula = Annotated[str, Field(max_length=LONGEST)]
"""A column's name, or an expression of columns."""

STATED = ("method",)
"""Fields that an address gives even at their defaults, since the results hang on them."""

_LARGEST_WHOLE = 2**53  # that a browser holds exactly
_BOUNDS = ConfigDict(allow_inf_nan=False, str_max_length=6000)


def defaults(kind: Any) -> dict[str, Any]:
    """Return each field's default."""
    return {field.name: field.default for field in fields(kind)}


@cache
def _adapters(kind: Any) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(kind, include_extras=True)
    return {name: TypeAdapter(hints[name], config=_BOUNDS) for name in defaults(kind)}


def _checked(kind: Any, values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    adapters = _adapters(kind)
    good, problems = {}, []
    for name, value in values.items():
        if name not in adapters:
            problems.append(f"There is no setting called “{name[:40]}”.")
        elif value is not None and value != "":
            try:
                valid = adapters[name].validate_python(value)
            except ValidationError as error:
                cure = error.errors()[0]["msg"].replace("Input", "it", 1)
            else:
                if not isinstance(valid, int) or abs(valid) <= _LARGEST_WHOLE:
                    good[name] = valid
                    continue
                cure = "it is too large"
            problems.append(f"“{str(value)[:40]}” will not do for {name}: {cure}.")
    return good, problems


def from_values(kind: type[V], values: Mapping[str, Any]) -> V:
    """Build a view from what a browser sent. An empty control means its default."""
    good, problems = _checked(kind, values)
    if problems:
        raise VarstarError(" ".join(problems))
    return kind(**good)


def from_query(kind: type[V], query: str) -> tuple[V, list[str]]:
    """Build a view from a URL's query, with a sentence for each part that had to be ignored."""
    lists = {name for name, default in defaults(kind).items() if isinstance(default, tuple)}
    values: dict[str, Any] = {}
    for name, text in parse_qsl(query, keep_blank_values=True):
        values[name] = (
            [unquote(item) for item in text.split(",") if item] if name in lists else text
        )
    good, problems = _checked(kind, values)
    return kind(**good), problems


def to_query(view: Any, names: Iterable[str]) -> str:
    """Write the named fields that are unusual or `STATED`. `shell.js` writes the same form."""
    usual = defaults(view)
    values = {name: getattr(view, name) for name in names}
    pairs = {
        name: _text(value)
        for name, value in values.items()
        if value != usual[name] or name in STATED
    }
    return urlencode(pairs, safe=",", quote_via=quote)


def _text(value: Any) -> str:
    """Commas part a list's items, so an item's own are escaped."""
    if not isinstance(value, tuple):
        return str(value)
    return ",".join(str(item).replace("%", "%25").replace(",", "%2C") for item in value)


def periods(view: Any) -> tuple[float | None, float | None] | None:
    """Return the fields `shortest` and `longest` as `Collection.select` takes them."""
    ends = view.shortest, view.longest
    return None if ends == (None, None) else ends
