"""Whether two groups of stars differ in shape at equal period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varstar_dash.analysis.checks import whole_number
from varstar_dash.analysis.shapes.options import LARGEST_SEED
from varstar_dash.analysis.shapes.two_groups import by_column, by_samples
from varstar_dash.classes import ECLIPSING
from varstar_dash.errors import VarstarError
from varstar_dash.science.comparison.difference import (
    FEWEST_PAIRS,
    LEVEL,
    PERMUTATIONS,
    Difference,
    paired_difference,
)
from varstar_dash.science.comparison.footing import COMPARED_PHASES, comparable_curves
from varstar_dash.science.comparison.observed import Observed
from varstar_dash.science.comparison.pairs import pair_stars
from varstar_dash.science.rows import spread
from varstar_dash.science.threads import serial_blas
from varstar_dash.store.collection import Collection
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted

MOST_PAIRS = 2000
_MOST_POINTS = 5_000_000
"""Fewer pairs are read of stars that have very many points, but never under 200."""
_CURVE_COLUMNS = ["shortest_period", "longest_period", "pairs", "phase"]
_CURVE_COLUMNS += ["first", "second", "difference", "low", "high"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Two groups, called `names`, of so many `stars` each."""

    sample: Sample
    """The stars of both."""
    by: str | None
    names: tuple[str, str]
    stars: tuple[int, int]
    seed: int
    pairs: pd.DataFrame
    """The ids of the `first` and `second` star of each pair that was compared, and its `period`."""
    curves: pd.DataFrame
    """By phase, the `first` and `second` mean curve, their `difference`, and its band from `low`
    to `high`: for all pairs, and then for each range of period. 0 is brightest, 1 faintest."""
    p_value: float | None
    """None if the groups have too few periods in common."""
    notes: tuple[str, ...]
    bands: tuple[str, str]
    """Those that each group's compared curves are from."""

    @property
    def ranges(self) -> list[pd.DataFrame]:
        """`curves`, split by range of period. The first has all pairs."""
        size = len(COMPARED_PHASES)
        return [self.curves[start : start + size] for start in range(0, len(self.curves), size)]

    @property
    def verdict(self) -> str:
        """The result, as a sentence or two."""
        both = " and ".join(self.names)
        if self.p_value is None:
            return f"There is no p-value for {both}: they have too few periods in common."
        least = self.p_value * (PERMUTATIONS + 1) < 1.5
        p = f"p {'≤' if least else '='} {self.p_value:.2g}"
        if self.p_value > LEVEL:
            bound = self.ranges[0][["low", "high"]].abs().to_numpy().max()
            return (
                f"No difference in shape at equal period is found between {both} ({p}). Their "
                f"mean curves agree within {bound:.1%} of the amplitude."
            )
        clear = self.curves[self.curves["low"] * self.curves["high"] >= 0]
        shown = clear if len(clear) else self.curves
        at = shown.iloc[int(shown["difference"].abs().argmax())]
        found = (
            f"The shapes of {both} differ at equal period ({p}). The largest clear difference is "
            f"{abs(at['difference']):.1%} of the amplitude, at phase {at['phase']:.2f} and "
            f"{period_range(at['shortest_period'], at['longest_period'])}."
        )
        if self.bands[0] == self.bands[1]:
            return found
        return (
            f"{found} But the curves are from different bands ({' against '.join(self.bands)}), in "
            "which even one star has different shapes."
        )

    def parameters(self) -> dict[str, object]:
        """Return what identifies this comparison, and its result, for the header of an export."""
        return self.sample.parameters() | {
            "by": self.by,
            "first": self.names[0],
            "second": self.names[1],
            "seed": self.seed,
            "pairs": len(self.pairs),
            "p_value": self.p_value,
        }

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *self.notes])


def period_range(shortest: float, longest: float) -> str:
    """Write both to three figures, with no exponent."""
    return f"{float(f'{shortest:.3g}'):g}–{float(f'{longest:.3g}'):g} d"


@serial_blas()
def compare(
    sample: Sample,
    other: Sample | None = None,
    *,
    by: str | None = None,
    groups: str | Sequence[str] | None = None,
    seed: int = 0,
) -> Comparison:
    """Compare the mean curves of two groups of stars at equal period.

    The groups are two values of the column `by` in `sample`, or one value and the rest. `by` may
    also be a condition. Or else they are `sample`, and those stars of `other` that are not in it.
    """
    if not isinstance(sample, Sample) or (by is None) != isinstance(other, Sample):
        raise VarstarError(
            "compare takes a sample and the column to group it by, as in "
            "compare(sample, by='galaxy', groups=['LMC', 'SMC']), or else two samples."
        )
    seed = whole_number(seed, 0, LARGEST_SEED, "The seed")
    chosen = by_column(sample, str(by), groups) if other is None else by_samples(sample, other)
    both = replace(sample, rows=np.sort(np.concatenate([chosen.first, chosen.second])))
    in_first = np.isin(both.rows, chosen.first, kind="table")
    period, classes = both.column("period").to_numpy(), both.column("class").cat.codes.to_numpy()
    rng = np.random.default_rng(seed)
    found, same_class = pair_stars(np.log10(period), classes, in_first, rng)
    most = np.clip(_MOST_POINTS / 2 / both.column("points").mean(), 200, MOST_PAIRS)
    used = found[spread(len(found), int(most))]

    first, second = (
        f"{name} ({counted(len(periods), 'star', simulated=both.collection.simulated)}, "
        f"{period_range(periods.min(), periods.max())})"
        for name, periods in zip(chosen.names, (period[in_first], period[~in_first]), strict=True)
    )
    alike = "period"
    if np.ptp(classes):
        alike += " and the same class" if same_class else ", whatever their classes"
    notes = [
        *sample.notes,
        *chosen.notes,
        f"The groups are {first} and {second}.",
        f"They give {counted(len(found), 'pair')} of nearly equal {alike}.",
    ]
    if len(used) < len(found):
        notes.append(f"Of these, {len(used):,} spread over all periods are compared.")
    curves, p_value = pd.DataFrame(columns=_CURVE_COLUMNS), None
    if len(used) < FEWEST_PAIRS:
        notes.append(f"A test needs {FEWEST_PAIRS}.")
    else:
        kinds = classes[used[:, 0]] if same_class else np.zeros(len(used))
        shapes = _pair_curves(both.collection, both.rows[used], kinds, rng)
        difference = paired_difference(shapes[:, 0] - shapes[:, 1], rng)
        curves, p_value = _table(shapes, period[used], difference), difference.p_value
    ids = both.collection.column("id").array
    pairs = {
        "first": ids.take(both.rows[used[:, 0]]),
        "second": ids.take(both.rows[used[:, 1]]),
        "period": np.sqrt(period[used].prod(axis=1)),
    }
    stars = len(chosen.first), len(chosen.second)
    every_band = both.collection.curve_bands()
    one, two = (", ".join(sorted(every_band.iloc[both.rows[side]].unique())) for side in used.T)
    return Comparison(
        both,
        by,
        chosen.names,
        stars,
        seed,
        pd.DataFrame(pairs),
        curves,
        p_value,
        tuple(notes),
        (one, two),
    )


def observed_stars(collection: Collection, rows: np.ndarray) -> list[Observed]:
    """Return the points and fit of each star, read in the order in which they are stored."""
    stars, smooth = {}, collection.matrix("smooth")
    ascending = np.sort(rows)
    columns = (
        collection.column(name).to_numpy() for name in ("period", "epoch", "amplitude", "noise")
    )
    values = np.column_stack([column[ascending] for column in columns]).tolist()
    for row, (period, epoch, amplitude, noise) in zip(ascending.tolist(), values, strict=True):
        points = next(iter(collection.photometry(row).values()))
        stars[row] = Observed(points, period, epoch, smooth[row], amplitude, noise)
    return [stars[row] for row in rows.tolist()]


def _pair_curves(
    collection: Collection, rows: np.ndarray, kinds: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the curves of the (pairs, 2) `rows`, each of the `kinds` aligned by itself."""
    stars = np.array(observed_stars(collection, rows.ravel()), object).reshape(rows.shape)
    curves = np.empty((*rows.shape, len(COMPARED_PHASES)))
    for pairs in (kinds == kind for kind in np.unique(kinds)):
        eclipsing = collection.column("class").iloc[rows[pairs].ravel()].isin(ECLIPSING).mean()
        curves[pairs] = comparable_curves([*stars[pairs].flat], rng, eclipsing=eclipsing > 0.5)
    return curves


def _table(curves: np.ndarray, periods: np.ndarray, found: Difference) -> pd.DataFrame:
    tables = []
    for part, mean, margin in zip(found.ranges, found.mean, found.margin, strict=True):
        span = periods[part].min(), periods[part].max(), len(curves[part])
        band = mean - margin, mean + margin
        values = *span, COMPARED_PHASES, *curves[part].mean(axis=0), mean, *band
        tables.append(pd.DataFrame(dict(zip(_CURVE_COLUMNS, values, strict=True))))
    return pd.concat(tables, ignore_index=True)
