"""What the Explore page shows. These fields are also the keys of its URL."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from varstar_dash.web.form import Form
from varstar_dash.web.parts.inspector import Detail
from varstar_dash.web.selection import NARROWING, Fit
from varstar_dash.web.views import Formula, Name

AUTO = "auto"
"""In place of a column: whichever suits the collection."""

HISTOGRAM = "histogram"
"""In place of a vertical axis."""

Window = Annotated[tuple[float, ...], Field(max_length=4)]


@dataclass(frozen=True)
class View(Fit):
    colour: Formula = "class"
    x1: Formula = "log_period"
    y1: Formula = "pc1"
    x2: Formula = "log_period"
    y2: Formula = "ic1"
    x3: Formula = AUTO
    y3: Formula = AUTO
    x4: Formula = AUTO
    y4: Formula = AUTO
    zoom1: Window = ()
    zoom2: Window = ()
    zoom3: Window = ()
    zoom4: Window = ()
    relations: bool = True
    all_classes: bool = False
    moduli: Name = ""
    band: Formula = AUTO
    tool: Literal["zoom", "lasso", "box"] = "zoom"
    lasso: str = ""
    tab: Literal["stars", "diagnostics", "relations", "compare"] = "stars"
    by: Formula = ""
    first: Name = ""
    second: Name = ""
    ranking: Literal["all", "odd", "misfit"] = "all"
    sort: Formula = ""
    descending: bool = False
    page: Annotated[int, Field(ge=1, le=10**6)] = 1
    star: Name = ""
    detail: Detail = "values"


PLOTS = (1, 2, 3, 4)
AXES = tuple(f"{axis}{plot}" for plot in PLOTS for axis in "xy")
ZOOMS = tuple(f"zoom{plot}" for plot in PLOTS)


GROUPING = ("by", "first", "second")
NAMING_COLUMNS = (*AXES, "colour", "sort", "band", "features")

FORM = Form(
    "explore",
    View,
    resets={
        "collection": (*NARROWING, *NAMING_COLUMNS, *ZOOMS, *GROUPING, "lasso", "star", "page"),
        "by": ("first", "second"),
        **dict.fromkeys(("method", "components", "standardise", "seed", "moduli"), ZOOMS),
        **dict.fromkeys(NARROWING, (*ZOOMS, "page")),
        **{f"{axis}{plot}": (f"zoom{plot}",) for axis in "xy" for plot in PLOTS},
        **dict.fromkeys(("lasso", "sort", "descending"), ("page",)),
        "ranking": ("page", "sort", "descending"),
    },
    passing=(*ZOOMS, "tool", "page", "detail"),
    carries=("collection", "method"),
)


def graph_id(plot: int) -> str:
    return FORM.id(f"plot{plot}")
