"""Breaks in the shape of light curves along log P, such as the Cepheids' resonances."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.analysis.checks import require_stars
from varstar_dash.analysis.columns.quantities import quantity
from varstar_dash.analysis.shapes.analysis import Analysis, analyse
from varstar_dash.errors import VarstarError
from varstar_dash.progress import Progress, silent
from varstar_dash.resources import data_table
from varstar_dash.science.breaks.search import FEWEST_STARS, Break, BreakSearch, Candidate
from varstar_dash.science.folding import Method
from varstar_dash.science.threads import serial_blas
from varstar_dash.store.columns.description import standard_column
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted

FOURIER = ("r21", "phi21", "r31", "phi31")
ANGLES = ("phi21", "phi31")
FAMILIES = {"pca": "PCA", "ica": "ICA", "fourier": "Fourier"}
NO_POWER = "no power"
QUOTED_MARGIN = 0.1
"""How far, in log P, from a period in the literature a break still counts as that one. Papers read
such periods by eye, to about a tenth."""

_MOST_COMPONENTS = 10
_WORST_ANGLE = 0.5  # the error, in radians, of the phase of a harmonic detected at 2σ
_WORST_RATIO = 0.1
_SCORES = ["p_value", "strength", *(f"{key}{end}" for key in FAMILIES for end in ("", "_best"))]


@dataclass(frozen=True, eq=False)
class Breaks:
    """The breaks of one class of stars.

    `table` has a row for each significant break, strongest first: its `log_period`, its 95%
    interval `low` to `high`, its `p_value` and `strength`. `pca`, `ica` and `fourier` say how
    sharply each method shows it (√Δχ² in the series named by `pca_best` and so on), and
    `sharpest` names the winner. `sharpness` has the same rows and a column for every series.
    `quoted` has a `verdict` on each period in the literature, and those scores for the best place
    near it, which are NaN if the verdict is "no power". `reach` lists the spans of log P in which
    the search had power to see another break. `analysis` is the PCA and ICA that were searched.
    """

    analysis: Analysis
    table: pd.DataFrame
    sharpness: pd.DataFrame
    quoted: pd.DataFrame
    reach: tuple[tuple[float, float], ...]
    notes: tuple[str, ...]

    @property
    def conclusion(self) -> str:
        """Say where a break was ruled out, and where one could not have been seen."""
        spans = " and ".join(f"{_days(low)} to {_days(high)} d" for low, high in self.reach)
        if spans:
            none = "No significant break" if self.table.empty else "No other break"
            return f"{none} from {spans}. Elsewhere the search has no power to rule one out."
        if self.table.empty:
            return "The search has no power here: it needs more stars or a wider range of periods."
        return "The search has no power to rule out other breaks."

    def parameters(self) -> dict[str, object]:
        """Return what identifies this search, for the header of an export."""
        unused = ("clusters", "cluster_on", "recipe", "features")
        used = self.analysis.parameters()
        kept = {key: value for key, value in used.items() if key not in unused}
        return kept | {"conclusion": self.conclusion}

    def __repr__(self) -> str:
        sample = self.analysis.sample
        places = ", ".join(f"{place:.3f}" for place in self.table["log_period"])
        stars = counted(len(sample), "star", simulated=sample.collection.simulated)
        return f"<Breaks of {stars}: {f'log P = {places}' if places else 'none'}>"


@serial_blas()
def breaks(
    sample: Sample,
    *,
    method: Method = "smooth",
    components: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Breaks:
    """Find where the PCs, ICs and Fourier parameters of `sample` jump or bend along log P.

    The search has no hint of where to look. `sample` must be of one class.
    """
    if not isinstance(sample, Sample):
        raise VarstarError("breaks takes a sample of light curves: pass collection.select(…).")
    _require_searchable(sample)
    analysis = analyse(sample, method=method, components=components, seed=seed, clusters=1)
    numbers = range(1, min(analysis.components, _MOST_COMPONENTS) + 1)
    names = [*(f"{kind}{number}" for kind in ("pc", "ic") for number in numbers), *FOURIER]
    search = BreakSearch(
        np.log10(sample.column("period").to_numpy()),
        np.array([series(analysis, name) for name in names]),
        angles=np.isin(names, ANGLES),
        seed=seed,
    )
    found = search.find(progress)
    table = pd.DataFrame(
        [
            {"log_period": item.place, "low": item.low, "high": item.high, **_scores(item, names)}
            for item in found
        ],
        columns=["log_period", "low", "high", *_SCORES, "sharpest"],
    )
    table.insert(3, "period", 10 ** table["log_period"])
    sharpness = pd.DataFrame([item.sharpness for item in found], columns=names)
    quoted = _probe_quoted(sample, search, found, names, progress)
    notes = (*analysis.notes, *_notes(analysis))
    return Breaks(analysis, table, sharpness, quoted, tuple(search.reach(found)), notes)


def series(analysis: Analysis, name: str) -> NDArray[np.float64]:
    """Return a component or a Fourier parameter. One lost in the noise is NaN."""
    values = quantity(analysis, name).astype(float)
    if name in FOURIER:
        worst = _WORST_ANGLE if name in ANGLES else _WORST_RATIO
        values[~(analysis.sample.column(f"{name}_err").to_numpy() <= worst)] = np.nan
    return values


def quoted_periods(galaxy: str, star_class: str) -> pd.DataFrame:
    """Return the breaks that the literature quotes: `label`, `source` and a range of log P."""
    table = data_table("resonances.csv")
    here = table["galaxies"].map(lambda names: galaxy in names.split())
    chosen = table[here & (table["class"] == star_class)]
    return chosen[["label", "log_period_min", "log_period_max", "source"]].reset_index(drop=True)


def _days(log_period: float) -> str:
    return f"{float(f'{10**log_period:.3g}'):g}"


def _require_searchable(sample: Sample) -> None:
    require_stars(sample, FEWEST_STARS, "a search for breaks")
    classes = sample.column("class").unique()
    if len(classes) > 1:
        raise VarstarError(
            f"This selection mixes {', '.join(classes)}, and where one class gives way to another "
            "would pass for a break: choose one class."
        )
    if np.ptp(np.quantile(sample.column("period"), [0.05, 0.95])) == 0:
        raise VarstarError("These stars share one period: breaks need a range of periods.")


def _scores(item: Candidate, names: list[str]) -> dict[str, Any]:
    """Each method is judged by the series in which it shows the break best."""
    sharpness = pd.Series(item.sharpness, names)
    families = {
        "pca": sharpness.filter(regex="^pc"),
        "ica": sharpness.filter(regex="^ic"),
        "fourier": sharpness[list(FOURIER)],
    }
    scores: dict[str, Any] = {"p_value": item.p_value, "strength": item.strength}
    for family, members in families.items():
        scores |= {family: members.max(), f"{family}_best": members.idxmax()}
    return scores | {"sharpest": FAMILIES[max(FAMILIES, key=scores.__getitem__)]}


def _probe_quoted(
    sample: Sample, search: BreakSearch, found: list[Break], names: list[str], progress: Progress
) -> pd.DataFrame:
    galaxies, star_class = sample.column("galaxy").unique(), sample.column("class").iloc[0]
    quoted = pd.concat(quoted_periods(galaxy, star_class) for galaxy in galaxies)
    quoted = quoted.drop_duplicates(ignore_index=True)
    starts, ends = quoted["log_period_min"], quoted["log_period_max"]
    rows: list[dict[str, Any]] = []
    for start, end in zip(starts, ends, strict=True):
        progress("Testing the quoted periods", len(rows), len(quoted))
        # A window stops half-way to the next quoted period, so that one break confirms only one.
        low = max([start - QUOTED_MARGIN, *(ends[ends < start] + start) / 2])
        high = min([end + QUOTED_MARGIN, *(starts[starts > end] + end) / 2])
        best = search.probe(low, high, found, centre=(start + end) / 2)
        if best is None:
            rows.append({"verdict": NO_POWER})
        else:
            verdict = "break" if best.significant else "not significant"
            rows.append({"verdict": verdict, "log_period": best.place, **_scores(best, names)})
    return quoted.join(pd.DataFrame(rows, columns=["verdict", "log_period", *_SCORES, "sharpest"]))


def _notes(analysis: Analysis) -> list[str]:
    notes = []
    if analysis.sample.column("galaxy").nunique() > 1:
        notes.append("Galaxies are pooled: their different periods and shapes can make a break.")
    if analysis.components > _MOST_COMPONENTS:
        notes.append(f"Only the first {_MOST_COMPONENTS} PCs and ICs were searched.")
    lacking = {name: int(np.isnan(series(analysis, name)).sum()) for name in FOURIER}
    if counts := ", ".join(
        f"{count:,} in {standard_column(name).label}" for name, count in lacking.items() if count
    ):
        notes.append(f"Values lost in the noise are left out: {counts}.")
    return notes
