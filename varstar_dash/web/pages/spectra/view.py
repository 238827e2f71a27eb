"""What the Spectra page shows. These fields are also the keys of its URL."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from varstar_dash.science.dcpca.paths import STEPS, Start
from varstar_dash.science.folding import Method
from varstar_dash.science.spectra.grid import Normalisation
from varstar_dash.web.form import Form
from varstar_dash.web.selection import NARROWING, Stars
from varstar_dash.web.views import defaults

Steps = Annotated[tuple[Annotated[int, Field(ge=0, lt=STEPS)], ...], Field(max_length=3)]


@dataclass(frozen=True)
class SparseSetup(Stars):
    """What is fitted. Of the fields that choose stars, spectra take `classes` alone."""

    start: Start = "uniform"
    normalisation: Normalisation = "unit"
    bluest: float | None = None
    reddest: float | None = None
    method: Method = "smooth"


@dataclass(frozen=True)
class View(SparseSetup):
    """`steps` has each component's place on its path; empty is the optimum."""

    steps: Steps = ()
    moved: Literal["all", "1", "2", "3"] = "all"
    tab: Literal["path", "scores", "classifier", "sweeps"] = "path"
    classifier: Literal["pca", "dcpca", "tuned"] = "dcpca"
    swept: Literal["1", "2", "3", "4"] = "3"
    star: Annotated[str, Field(max_length=1000)] = ""

    @property
    def at(self) -> list[int] | None:
        return list(self.steps) or None


FIT = tuple(defaults(SparseSetup))
_SCOPE = (*NARROWING, "bluest", "reddest")

FORM = Form(
    "spectra",
    View,
    carries=("collection", "method"),
    resets={**dict.fromkeys(FIT, ("steps",)), "collection": (*_SCOPE, "steps", "star", "tab")},
    passing=("steps", "moved"),
)
