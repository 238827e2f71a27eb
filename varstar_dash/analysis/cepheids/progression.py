"""The Hertzsprung progression: typical light curves in steps of period."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from varstar_dash.analysis.checks import require_stars, whole_number
from varstar_dash.analysis.shapes.options import Options
from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import PHASES, PIXELS, Method, align
from varstar_dash.store.sample import Sample
from varstar_dash.words import counted

MOST_STEPS = 100
FEWEST_IN_STEP = 3
_MOST_IN_STEP = 200  # more stars would not move the median


@dataclass(frozen=True, eq=False)
class Progression:
    """`curves` (steps, 1000) are medians, scaled to [0, 1] with 0 brightest.

    `table` has a row for each: the step's central `log_period`, its number of `stars`, and the
    `id` of the star that is most like the median. `width` is that of a step, in log P.
    """

    curves: NDArray[np.float64]
    table: pd.DataFrame
    width: float
    sample: Sample
    method: Method
    steps: int

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences to read before using the curves."""
        notes = list(self.sample.notes)
        if len(classes := self.sample.column("class").unique()) > 1:
            notes.append(f"A median mixes whichever of {', '.join(classes)} share its periods.")
        if unused := len(self.sample) - int(self.table["stars"].sum()):
            notes.append(f"Left out, at periods with too few others: {counted(unused, 'star')}.")
        return tuple(notes)

    def table_with_curves(self) -> pd.DataFrame:
        """Return `table`, then each curve at phases 0.00 to 0.99 as `phase_00` to `phase_99`."""
        names = [f"phase_{hundredth:02}" for hundredth in range(100)]
        return self.table.join(pd.DataFrame(self.curves[:, :: PIXELS // 100], columns=names))

    def parameters(self) -> dict[str, object]:
        """Return what identifies these curves, for the header of an export."""
        return {**self.sample.parameters(), "method": self.method, "steps": self.steps}


def progression(sample: Sample, *, method: Method = "smooth", steps: int = 22) -> Progression:
    """Return the median curve in each of `steps` equal steps of log P that holds three stars.

    The median is of the half with the larger amplitudes: weak pulsators are near sinusoids, which
    would blur the bump. Phase 0 is the maximum of each curve's first harmonic, because maximum
    light jumps from one peak to the other as the bump overtakes it.
    """
    require_stars(sample, FEWEST_IN_STEP, "a progression")
    steps = whole_number(steps, 1, MOST_STEPS, "The number of steps")
    method = Options(method=method).method
    log_period = np.log10(sample.column("period").to_numpy())
    amplitude = sample.column("amplitude").to_numpy()
    low, high = np.quantile(log_period, [0.002, 0.998], method="nearest")
    width = max(high - low, 1e-3) / steps * (1 + 1e-9)
    step_of = np.floor((log_period - low) / width)
    medians, rows = [], []
    for step in range(steps):
        members = np.flatnonzero(step_of == step)
        if len(members) < FEWEST_IN_STEP:
            continue
        wanted = max(len(members) // 2, FEWEST_IN_STEP)
        strong = members[np.argsort(-amplitude[members], kind="stable")[:wanted]]
        chosen = sample.subset(strong[:: -(-wanted // _MOST_IN_STEP)])
        curves = _on_first_harmonic(chosen.curves(method))
        median = np.median(curves, axis=0)
        typical = chosen.column("id").iloc[((curves - median) ** 2).sum(axis=1).argmin()]
        medians.append((median - median.min()) / np.ptp(median))
        rows.append((low + (step + 0.5) * width, len(members), typical))
    if not rows:
        raise VarstarError(f"No step in period holds {FEWEST_IN_STEP} stars: use fewer steps.")
    table = pd.DataFrame(rows, columns=["log_period", "stars", "id"])
    return Progression(np.array(medians, float), table, float(width), sample, method, steps)


def _on_first_harmonic(curves: NDArray) -> NDArray:
    brightest = np.angle(-curves @ np.exp(2j * np.pi * PHASES)) / (2 * np.pi)
    return align(curves, np.round(brightest * PIXELS).astype(int) % PIXELS)
