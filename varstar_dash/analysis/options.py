"""What can be chosen about an analysis of shapes."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import Method

MOST_COMPONENTS = 100
MOST_CLUSTERS = 100
LARGEST_SEED = 2**32 - 1
FEATURES = {"log_period": "log P", "amplitude": "log amplitude", "colour": "V − I"}
_CHOICES = {
    "method": ("linear", "smooth"),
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

    method: Method = "linear"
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
        features = {_one_of(name, FEATURES, "A feature") for name in given}
        clean = {
            **{name: _one_of(getattr(self, name), known, name) for name, known in _CHOICES.items()},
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


def whole_number(value: object, least: int, most: int, what: str) -> int:
    """Return `value` as an int, or say that `what` is out of bounds."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise VarstarError(
            f"{what} must be a whole number from {least} to {most:,}, not {value!r}."
        )
    return int(value)


def _one_of(value: object, known: Iterable[str], what: str) -> str:
    name = str(value).strip().lower().replace("-", "_").replace("color", "colour")
    if name not in known:
        raise VarstarError(f"{what} must be one of {', '.join(known)}, not {value!r}.")
    return name
