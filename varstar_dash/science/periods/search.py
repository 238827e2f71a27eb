"""Find the period of a light curve.

Lomb-Scargle peaks and harmonic sums nominate frequencies (`periodogram`), a multi-harmonic
statistic ranks and sharpens them (`harmonics`), the finalists are fitted in noise that may
wander (`fit`), and the winner's shape decides between P and P/2 (`doubling`).
"""

from dataclasses import asdict, dataclass

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.science.periods import harmonics
from varstar_dash.science.periods.doubling import true_period
from varstar_dash.science.periods.fit import Fitter, HarmonicFit
from varstar_dash.science.periods.periodogram import Periodogram, PowerSpectrum, lomb_scargle
from varstar_dash.science.periods.series import WeightedSeries, prepare
from varstar_dash.science.photometry import Photometry

SHORTEST, LONGEST = 0.05, 2000.0
"""The default range, in days."""

MIN_POINTS = 10
MAX_CYCLES = 4e6
"""Of the shortest period in the span: 550 years at the default."""

SIGNIFICANT_LOG_ODDS = 5.0

_RUNNERS_UP = 4
_DAYS = (1.0, 1.0027379)
"""Solar and sidereal days per day."""


@dataclass(frozen=True)
class RunnerUp:
    """A period (days) that lost, its log odds against noise, and how it relates to the winner."""

    period: float
    log_odds: float
    relation: str


@dataclass(frozen=True)
class PeriodSearch:
    """The best period and its formal 1σ error in days, whether or not it is `significant`.

    `log_odds` is the natural log of the odds against noise, allowing for every period tried.
    `doubled` says that half the period fits as well, and the eclipse-like shape decided.
    """

    period: float
    error: float
    log_odds: float
    doubled: bool
    runners_up: tuple[RunnerUp, ...]
    periodogram: Periodogram

    @property
    def significant(self) -> bool:
        return self.log_odds > SIGNIFICANT_LOG_ODDS

    @property
    def rival(self) -> RunnerUp | None:
        """A runner-up, other than P/2 or 2P, that the data cannot rule out."""
        close = (other for other in self.runners_up if other.log_odds > self.log_odds - 5)
        return next((other for other in close if other.relation not in ("P/2", "2P")), None)

    def as_dict(self) -> dict[str, object]:
        """Return everything but the periodogram, for JSON."""
        return {
            "period": self.period,
            "significant": self.significant,
            "log_odds": self.log_odds,
            "doubled": self.doubled,
            "runners_up": [asdict(other) for other in self.runners_up],
        }


def find_period(
    photometry: Photometry, *, shortest: float = SHORTEST, longest: float = LONGEST
) -> PeriodSearch:
    """Search from `shortest` to `longest` days, or to the span of the data if that is less."""
    series, shortest, longest = _searchable(photometry, shortest, longest)
    fitter = Fitter(series)
    steady = fitter.detrended()
    spectrum = lomb_scargle(steady, shortest=shortest, longest=longest)
    trials = _finalists(steady, spectrum, shortest, longest)
    fits = [fitter.fit(f, h + 2) for f, h in zip(trials.frequency, trials.harmonics, strict=True)]
    breadth = np.log(longest / shortest)

    def log_odds(fit: HarmonicFit) -> float:
        # Periods are a priori even in log P, and a peak is 1 / (span · harmonics) wide.
        peaks = fit.frequency * series.span * len(fit.coefficients) * breadth
        return min(fit.evidence, fit.evidence * fit.repetition**2) - float(np.log(max(peaks, 1)))

    fits.sort(key=log_odds, reverse=True)
    best, half = true_period(fitter, fits[0])
    if not 1 / longest <= best.frequency <= 1 / shortest:
        best, half = fits[0], None

    seen, runners_up = [best.frequency], []
    for fit in ([half] if half else []) + fits:
        relation = _relation(fit.frequency, best.frequency, series.span)
        apart = min(abs(fit.frequency - other) for other in seen) * series.span > 0.5
        if apart and relation is not None:
            seen.append(fit.frequency)
            runners_up.append(RunnerUp(1 / fit.frequency, log_odds(fit), relation))
    return PeriodSearch(
        period=1 / best.frequency,
        error=best.frequency_error / best.frequency**2,
        log_odds=log_odds(fits[0]),
        doubled=half is not None,
        runners_up=tuple(runners_up[:_RUNNERS_UP]),
        periodogram=spectrum.for_drawing(),
    )


def refine_period(photometry: Photometry, period: float) -> float:
    """The top of the peak that `period` lies on, as when a periodogram is clicked."""
    series, *_ = _searchable(photometry, SHORTEST, LONGEST)
    start = harmonics.weigh(series, np.array([1 / period]), harmonics.harmonic_limit(series))
    top = harmonics.climb(series, start, (0.2, 0.1, 0.05, 0.02))
    return 1 / Fitter(series).fit(top.frequency[0], top.harmonics[0] + 2).frequency


def residual_periodogram(photometry: Photometry, period: float) -> Periodogram:
    """Lomb-Scargle power of what is left after the mean curve at `period` is taken away.

    A second mode shows as a peak of its own, and Blazhko modulation as peaks beside `period`.
    """
    series, shortest, longest = _searchable(photometry, SHORTEST, LONGEST)
    fit = Fitter(series).fit(1 / period, harmonics.MAX_HARMONICS)
    left = series.with_value(fit.residual)
    return lomb_scargle(left, shortest=shortest, longest=longest).for_drawing()


def check_range(shortest: float, longest: float) -> None:
    if not 0 < shortest < longest:
        raise VarstarError(
            f"A period range runs from a positive period to a longer one, not {shortest:g} to "
            f"{longest:g} days."
        )


def _searchable(
    photometry: Photometry, shortest: float, longest: float
) -> tuple[WeightedSeries, float, float]:
    """The series to search, and the range brought within what its times can show."""
    check_range(shortest, longest)
    times = len(np.unique(photometry.time))
    if times < MIN_POINTS:
        raise VarstarError(
            f"A period search needs at least {MIN_POINTS} points at different times, and this "
            f"light curve has {times}."
        )
    span = float(np.ptp(photometry.time))
    if span / shortest > MAX_CYCLES:
        raise VarstarError(
            f"The times span {span:,.0f} days, too long to search down to {shortest:g} days. "
            "Check that they are in days and share one offset, or raise the shortest period."
        )
    if span < 2 * shortest:
        raise VarstarError(
            f"The times span {span:.3g} days, less than two cycles of the shortest period "
            f"searched, {shortest:g} days. Check that they are in days, or lower that period."
        )
    series = prepare(photometry, resolution=min(shortest / 10, span / 1000))
    if np.ptp(series.value) < 1e-9:
        raise VarstarError("The brightness is constant, so there is no period to find.")
    longest = min(longest, series.span)
    return series, max(shortest, min(series.nyquist_period, longest / 2)), longest


def _finalists(
    series: WeightedSeries, spectrum: PowerSpectrum, shortest: float, longest: float
) -> harmonics.Trials:
    def weighed(frequency: np.ndarray) -> harmonics.Trials:
        inside = np.clip(frequency, 1 / longest, 1 / shortest)
        return harmonics.weigh(series, inside, harmonics.harmonic_limit(series))

    peaks = spectrum.peaks(10)
    summed = spectrum.harmonic_peaks(4, harmonics=harmonics.MAX_HARMONICS)
    trials = weighed(np.r_[peaks, peaks[:3] / 2, summed, 1 / longest])
    # A slow star's daily aliases can crowd its own peak out of the highest.
    plain = np.r_[peaks[:2], spectrum.below(0.5).peaks(3), 1 / longest][:5]
    highest = weighed(np.unique(plain))
    trials = harmonics.climb(series, harmonics.best_distinct(series, trials, 6), (0.05, 0.02))
    best = trials.frequency[trials.evidence.argmax()]
    kin = weighed(best * np.array([1, 1 / 2, 1 / 3, 2 / 3, 2, 3]))
    trials = harmonics.best_distinct(series, harmonics.join(trials, kin), 5)
    # Wandering flatters long periods here, so the plain Lomb-Scargle peaks always go through.
    apart = abs(highest.frequency[:, None] - trials.frequency).min(axis=1) * series.span > 0.2
    return harmonics.join(trials, highest[apart])


def _relation(frequency: float, best: float, span: float) -> str | None:
    """Name what a frequency is to the best one. None is a fraction not worth offering."""

    def near(target: float) -> bool:
        return abs(frequency - target) * span < 0.3

    if near(2 * best) or near(best / 2):
        return "P/2" if frequency > best else "2P"
    if any(near(best * up / down) for up in range(1, 17) for down in range(1, 7)):
        return None
    aliases = [
        abs(k * best + n * day) for k in (0.5, 1, 2) for n in (-2, -1, 1, 2) for day in _DAYS
    ]
    if any(map(near, aliases)):
        return "daily alias"
    return "yearly alias" if near(best + 1 / 365.25) or near(best - 1 / 365.25) else ""
