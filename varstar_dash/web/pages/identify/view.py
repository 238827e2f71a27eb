"""What the Identify page shows. These fields are also the keys of its URL.

The uploads are not among them: their keys stay in the browser tab, so a link gives none away.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from varstar_dash.science.folding import Method
from varstar_dash.science.periods.search import LONGEST, SHORTEST
from varstar_dash.web.form import Form
from varstar_dash.web.views import Name, defaults

Days = Annotated[float, Field(gt=0)]
Quantity = Literal["log_period", "pc1", "pc2", "pc3", "amplitude"]


@dataclass(frozen=True)
class Reading:
    """How a file is read. What is empty is left to the reader."""

    time: Name = ""
    mag: Name = ""
    err: Name = ""
    band: Name = ""
    star: Name = ""


@dataclass(frozen=True)
class Edits(Reading):
    """What the user has changed for one file."""

    period: Days | None = None
    epoch: float | None = None


@dataclass(frozen=True)
class Setup:
    """What holds for every file."""

    collection: Name = ""
    spectra: Name = ""
    shortest: Days = SHORTEST
    longest: Days = LONGEST


@dataclass(frozen=True)
class View(Setup, Edits):
    file: Annotated[int, Field(ge=1)] = 1
    method: Method = "smooth"
    x: Quantity = "log_period"
    y: Quantity = "pc1"


READING, EDITS, SETUP = (tuple(defaults(kind)) for kind in (Reading, Edits, Setup))
RESULT = (*SETUP, *EDITS, "file")
"""The fields on which the chosen file's result depends."""

FORM = Form(
    "identify",
    View,
    resets={"file": EDITS, "star": ("band", "period", "epoch"), "time": ("period", "epoch")},
)
