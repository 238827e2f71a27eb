"""What can be chosen about an analysis of shapes."""

from dataclasses import dataclass

from varstar_dash.analysis.checks import one_of, whole_number
from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import METHODS, Method

MOST_COMPONENTS = 100
MOST_CLUSTERS = 100
LARGEST_SEED = 2**32 - 1
FEATURES = {"log_period": "log P", "amplitude": "log amplitude", "colour": "V − I"}
_CHOICES = {
    "method": METHODS,
    "cluster_on": ("ic", "pc"),
    "recipe": ("paper", "groups"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checked and spelt one way on creation, so that equal requests compare equal.

    method: the paper's `linear` curves, or `smooth` ones.
    components: how many PCs and ICs to keep; None chooses by the paper's rules.
    clusters: K.
    seed: of ICA and of the clustering.
    standardise: PCA of the correlation matrix instead of the covariance matrix.
    cluster_on: the paper's recipe clusters the `ic` scores, or the unwhitened `pc` scores.
    recipe: `paper`, or `groups`, made to separate RR Lyrae, Cepheids, binaries and Miras.
    features: any of `log_period`, `amplitude` and `colour`, to cluster on beside the shape.
    """

    method: Method = "smooth"
    components: int | None = None
    clusters: int = 4
    seed: int = 0
    standardise: bool = False
    cluster_on: str = "ic"
    recipe: str = "paper"
    features: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.standardise not in (True, False):
            raise VarstarError(f"standardise must be True or False, not {self.standardise!r}.")
        given = [self.features] if isinstance(self.features, str) else self.features or ()
        features = {one_of(name, FEATURES, "A feature") for name in given}
        clean = {
            **{name: one_of(getattr(self, name), known, name) for name, known in _CHOICES.items()},
            "clusters": whole_number(self.clusters, 1, MOST_CLUSTERS, "The number of clusters"),
            "seed": whole_number(self.seed, 0, LARGEST_SEED, "The seed"),
            "standardise": bool(self.standardise),
            "features": tuple(name for name in FEATURES if name in features),
        }
        if self.components is not None:
            what = "The number of components"
            clean["components"] = whole_number(self.components, 1, MOST_COMPONENTS, what)
        for name, value in clean.items():
            object.__setattr__(self, name, value)
