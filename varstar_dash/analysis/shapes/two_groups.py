"""The two groups of a comparison: values of a column, or two samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.science.expression.syntax import quoted
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted, listed, shorten, spelt

REST = "the rest"
MOST_GROUPS = 1000


@dataclass(frozen=True, eq=False)
class TwoGroups:
    """`first` and `second` are rows of a collection, and have none in common."""

    names: tuple[str, str]
    first: np.ndarray
    second: np.ndarray
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, rows in zip(self.names, (self.first, self.second), strict=True):
            if not len(rows):
                raise VarstarError(f"No stars are in {name}, so there is nothing to compare.")


def group_labels(sample: Sample, by: str) -> pd.Series:
    """Return each star's value of a column or a condition as a category, written as text."""
    values = sample.column(by)
    if pd.api.types.is_float_dtype(values):
        if not (values.dropna() % 1 == 0).all():
            raise VarstarError(
                f"{shorten(by)} holds measurements, not groups. Group by a condition on it, such "
                f"as {quoted(by)} > {values.median():.3g}."
            )
        values = values.astype("Int64")
    labels = values.astype("category").cat.remove_unused_categories()
    if len(labels.cat.categories) > MOST_GROUPS:
        raise VarstarError(f"{shorten(by)} has over {MOST_GROUPS:,} values, too many for groups.")
    if pd.api.types.is_bool_dtype(values):
        return labels.cat.rename_categories({True: "true", False: "false"})
    return labels.cat.rename_categories(str)


def by_column(sample: Sample, by: str, groups: str | Sequence[str] | None) -> TwoGroups:
    """One of `groups` is set against the rest. With none, the column must have two values."""
    labels = group_labels(sample, by)
    known = labels.cat.categories.tolist()
    if len(known) < 2:
        has = f"only the value {listed(known)}" if known else "no value"
        raise VarstarError(f"These stars have {has} for {shorten(by)}, so there are no two groups.")
    is_condition = known == ["false", "true"]
    if groups is None:
        groups = ["true"] if is_condition else known
    given = [groups] if isinstance(groups, str) else list(groups)
    chosen = spelt(given, known, owner=f"Among these stars, {shorten(by)}", what="group")
    if len(chosen) not in (1, 2) or len(set(chosen)) < len(chosen):
        raise VarstarError(
            f"Name two different groups, or one to compare with the rest, from {listed(known)}."
        )
    first = labels == chosen[0]
    second = labels == chosen[1] if len(chosen) == 2 else labels.notna() & ~first
    if is_condition:
        chosen = [by if name == "true" else f"not ({by})" for name in chosen]
    notes = []
    if unknown := int(labels.isna().sum()):
        notes.append(f"Neither group has the {counted(unknown, 'star')} where {by} is unknown.")
    names = chosen[0], chosen[1] if len(chosen) == 2 else REST
    return TwoGroups(names, sample.rows[first], sample.rows[second], tuple(notes))


def by_samples(sample: Sample, other: Sample) -> TwoGroups:
    """The second group is the stars of `other` that are not in `sample`."""
    if other.collection.key != sample.collection.key:
        raise VarstarError(
            "The samples are of two collections. Combine those, and compare by origin."
        )
    rest = other.rows[~np.isin(other.rows, sample.rows, kind="table")]
    if len(rest) < len(other):
        return TwoGroups(("the selection", REST), sample.rows, rest)
    return TwoGroups(("the first sample", "the second sample"), sample.rows, rest)
