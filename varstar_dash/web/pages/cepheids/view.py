"""What the Cepheids page shows. These fields are also the keys of its URL."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from varstar_dash.science.folding import Method
from varstar_dash.web.form import Form
from varstar_dash.web.parts.inspector import Detail
from varstar_dash.web.selection import SCOPE, Scope
from varstar_dash.web.views import Name

NO_ROW = "none"

Zoom = Annotated[tuple[Annotated[float, Field(ge=-1e9, le=1e9)], ...], Field(max_length=32)]


@dataclass(frozen=True)
class View(Scope):
    """With no `mode`, the page shows the first class of `PREFERRED` that the collection has."""

    mode: Name = ""
    method: Method = "smooth"
    components: int | None = None
    seed: int = 0
    pc: Annotated[str, Field(pattern=r"^(none|pc[1-9][0-9]?)$")] = "pc1"
    ic: Annotated[str, Field(pattern=r"^(none|ic[1-9][0-9]?)$")] = "ic1"
    fourier: Literal["none", "r21", "phi21", "r31", "phi31", "amplitude"] = "r21"
    across: Literal["log_period", "period"] = "log_period"
    median: bool = True
    found: bool = True
    quoted: bool = True
    steps: int = 22
    picture: Literal["trends", "progression"] = "trends"
    zoom: Zoom = ()
    stack_zoom: Zoom = ()
    star: Name = ""
    detail: Detail = "values"


PREFERRED = ("FU", "FO", "T2")

STARS = (*SCOPE, "mode")
FIT = (*STARS, "method", "components", "seed")
_TRENDS_SCALE = (*FIT, "pc", "ic", "fourier", "across")
_STACK_SCALE = (*STARS, "method", "steps")
TRENDS = (*_TRENDS_SCALE, "median", "found", "quoted", "zoom")
PROGRESSION = (*_STACK_SCALE, "stack_zoom")


def _resets() -> dict[str, list[str]]:
    resets = defaultdict(
        list,
        collection=["galaxies", "mode", "shortest", "longest", "where", "star"],
        mode=["shortest", "longest"],
    )
    for zoom, scale in (("zoom", _TRENDS_SCALE), ("stack_zoom", _STACK_SCALE)):
        for name in scale:
            resets[name].append(zoom)
    return dict(resets)


FORM = Form(
    "cepheids",
    View,
    carries=("collection", "method"),
    resets=_resets(),
    passing=("detail", "zoom", "stack_zoom"),
)
