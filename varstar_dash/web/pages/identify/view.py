"""What the Identify page shows. These fields are also the keys of its URL.

The files and their edits are not among them. They stay in the browser tab, so a link neither
gives them away nor changes them.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from varstar_dash.science.folding import Method
from varstar_dash.science.periods.search import LONGEST, SHORTEST
from varstar_dash.web.form import Form
from varstar_dash.web.views import Name

Days = Annotated[float, Field(gt=0)]
Quantity = Literal["log_period", "pc1", "pc2", "pc3", "amplitude"]


@dataclass(frozen=True)
class View:
    collection: Name = ""
    spectra: Name = ""
    shortest: Days = SHORTEST
    longest: Days = LONGEST
    file: Annotated[int, Field(ge=1)] = 1
    method: Method = "smooth"
    x: Quantity = "log_period"
    y: Quantity = "pc1"


SETUP = ("collection", "spectra", "shortest", "longest")
"""The fields that hold for every file."""
RESULT = (*SETUP, "file")
"""The fields on which the chosen file's result depends."""

FORM = Form("identify", View, carries=("collection", "method"), sources=("collection", "spectra"))
