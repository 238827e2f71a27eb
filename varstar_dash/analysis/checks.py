"""Refusing a request that no analysis could serve, in the same words everywhere."""

from collections.abc import Iterable
from numbers import Integral

from varstar_dash.errors import VarstarError
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted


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


def one_of(value: object, known: Iterable[str], what: str) -> str:
    """Return `value` as the lower-case `known` spell it, or say what `what` can be."""
    name = str(value).strip().lower().replace("-", "_")
    if name not in known:
        raise VarstarError(f"{what} must be one of {', '.join(known)}, not {value!r}.")
    return name


def require_stars(sample: Sample, least: int, purpose: str) -> None:
    """Refuse what is no sample, or one too small for `purpose`."""
    if not isinstance(sample, Sample):
        raise VarstarError(f"For {purpose}, pass a sample of light curves: collection.select(…).")
    if len(sample) < least:
        has = counted(len(sample), "star") if len(sample) else "no stars"
        raise VarstarError(
            f"This selection has {has}, and {purpose} needs at least {least}: widen the selection."
            + "".join(f" {note}" for note in sample.notes)
        )
