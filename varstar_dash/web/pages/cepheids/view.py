"""What the Cepheids page shows. These fields are also the keys of its URL."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from varstar_dash.science.folding import Method
from varstar_dash.web.form import Form
from varstar_dash.web.parts.inspector import Detail
from varstar_dash.web.selection import SCOPE, Scope
from varstar_dash.web.views import Name

NO_ROW = "none"


@dataclass(frozen=True)
class View(Scope):
    mode: Name = "FU"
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
    star: Name = ""
    detail: Detail = "values"


STARS = (*SCOPE, "mode")
FIT = (*STARS, "method", "components", "seed")
TRENDS = (*FIT, "pc", "ic", "fourier", "across", "median", "found", "quoted")
PROGRESSION = (*STARS, "method", "steps")

FORM = Form(
    "cepheids",
    View,
    carries=("collection", "method"),
    resets={
        "collection": ("galaxies", "shortest", "longest", "star"),
        "mode": ("shortest", "longest"),
    },
    passing=("detail",),
)
