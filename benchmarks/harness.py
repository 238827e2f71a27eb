"""Side-by-side timing, and the collections that it runs on."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

import varstar_dash as vd
from tests.support import REAL_DATA, run_command

HOME = Path(
    os.environ.get("VARSTAR_BENCH_HOME", platformdirs.user_cache_path("varstar-dash-bench"))
)
os.environ["VARSTAR_HOME"] = str(HOME)

_RECIPES = {
    "ogle": ("import", "ogle", REAL_DATA / "ogle"),
    "sdss": ("import", "spectra", REAL_DATA / "sdss" / "spectra.tar.gz"),
    "catalina": (
        *("import", "curves", REAL_DATA / "surveys" / "catalina" / "stars.csv"),
        *("--photometry", REAL_DATA / "surveys" / "catalina" / "points.parquet"),
    ),
    "paper": ("demo", "--scale", "paper"),
}


@dataclass(frozen=True)
class Row:
    """One line of the table. Times are seconds; `target` is the least baseline/ours ratio."""

    name: str
    ours: float
    baseline: float | None = None
    target: float | None = None

    def __str__(self) -> str:
        cells = [self.name, f"{self.ours * 1e3:,.0f} ms", "", "", ""]
        if self.baseline is not None:
            ratio = self.baseline / self.ours
            cells[2:4] = f"{self.baseline * 1e3:,.0f} ms", f"{ratio:.2f}×"
            if self.target is not None:
                cells[4] = f"{self.target:.3g}×, {'met' if ratio >= self.target else 'missed'}"
        return f"| {' | '.join(cells)} |"


def collection(name: str):
    """Open a benchmark collection, building it on first use."""
    try:
        return vd.open_collection(name)
    except vd.VarstarError:
        run_command(*_RECIPES[name], "--name", name, home=HOME)
        return vd.open_collection(name)


def median_times(*calls: Callable[[], object], repeats: int = 5) -> list[float]:
    """Warm each call once, then run them in turn and return each one's median time."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats + 1):
        for call, record in zip(calls, times, strict=True):
            time.sleep(0.2)  # the previous call's BLAS and OpenMP threads stop spinning
            start = time.perf_counter()
            call()
            record.append(time.perf_counter() - start)
    return [statistics.median(record[1:]) for record in times]
