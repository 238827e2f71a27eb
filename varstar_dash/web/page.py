"""What the shell needs to know about a page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from dash import Dash

from varstar_dash.web.form import Form
from varstar_dash.web.views import V


@dataclass(frozen=True)
class Page(Generic[V]):
    """`layout` reads no data, so it cannot fail: callbacks fill it in.

    A page that works on a collection names the `kinds` it takes, best first, and has a
    `collection` field in its view.
    """

    title: str
    form: Form[V]
    layout: Callable[[V], Any]
    register: Callable[[Dash], None]
    kinds: tuple[str, ...] = ()
