"""What can be chosen about an analysis of shapes."""

from dataclasses import dataclass
from typing import Literal, get_args

from varstar_dash.analysis.checks import one_of, whole_number
from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import METHODS, Method

MOST_COMPONENTS = 100
MOST_CLUSTERS = 100
LARGEST_SEED = 2**32 - 1
MOST_FEATURES = 20

Recipe = Literal["paper", "groups"]
Scores = Literal["ic", "pc"]

_CHOICES = {
    "method": METHODS,
    "cluster_on": get_args(Scores),
    "recipe": get_args(Recipe),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checked and spelt one way on creation, so that equal requests compare equal.

    method: `smooth` curves, or the paper's `linear` ones.
    components: how many PCs and ICs to keep; None chooses by the paper's rules.
    clusters: K.
    seed: of ICA and of the clustering.
    standardise: PCA of the correlation matrix instead of the covariance matrix.
    cluster_on: the paper's recipe clusters the `ic` scores, or the unwhitened `pc` scores.
    recipe: `paper`, or `groups`, made to separate RR Lyrae, Cepheids, binaries and Miras.
    features: any columns, such as `log_period`, `amplitude` and `colour`, to cluster on too.
    """

    method: Method = "smooth"
    components: int | None = None
    clusters: int = 4
    seed: int = 0
    standardise: bool = False
    cluster_on: Scores = "ic"
    recipe: Recipe = "paper"
    features: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.standardise not in (True, False):
            raise VarstarError(f"standardise must be True or False, not {self.standardise!r}.")
        if len(self.features) > MOST_FEATURES:
            raise VarstarError(f"At most {MOST_FEATURES} columns can be clustered on.")
        clean = {
            **{name: one_of(getattr(self, name), known, name) for name, known in _CHOICES.items()},
            "clusters": whole_number(self.clusters, 1, MOST_CLUSTERS, "The number of clusters"),
            "seed": whole_number(self.seed, 0, LARGEST_SEED, "The seed"),
            "standardise": bool(self.standardise),
        }
        if self.components is not None:
            what = "The number of components"
            clean["components"] = whole_number(self.components, 1, MOST_COMPONENTS, what)
        for name, value in clean.items():
            object.__setattr__(self, name, value)
