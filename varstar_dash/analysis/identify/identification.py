"""What one light curve turns out to be, judged against a reference."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from varstar_dash.analysis.identify.epochs import on_own_scale
from varstar_dash.analysis.identify.reference import Reference
from varstar_dash.formats.curves.reader import LightCurve
from varstar_dash.science.periods.search import PeriodSearch
from varstar_dash.science.shape import Shape, fit_shape

NO_PERIOD = "No significant period"
UNLIKE = "This star is unlike anything in the reference, so its class is only the closest on offer."

_NEIGHBOURS = 6
_FEW_POINTS = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class Judgement:
    """With no significant period there is no shape and no class.

    `search` is None when the period was given. `warnings` qualify the class and never replace it.
    `content_id` and `simulated` are about the reference.
    """

    reference: str
    content_id: str
    simulated: bool
    search: PeriodSearch | None
    shape: Shape | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    nearest: pd.DataFrame = field(default_factory=pd.DataFrame)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Identification(Judgement):
    """A judgement with the light curve that it is of."""

    file: str
    light_curve: LightCurve

    @property
    def period(self) -> float | None:
        """In days."""
        return self.shape.period if self.shape else None

    @property
    def period_error(self) -> float | None:
        """The formal 1σ error, in days, of a period that was searched for."""
        return self.search.error if self.search and self.shape else None

    @property
    def epoch(self) -> float | None:
        """Maximum light, or a binary's primary minimum, on the file's own time scale."""
        return self.shape.epoch if self.shape else None

    @property
    def star_class(self) -> str | None:
        return next(iter(self.probabilities), None)

    @property
    def unlike(self) -> bool:
        """Whether the star is unlike anything in the reference."""
        return UNLIKE in self.warnings

    @property
    def notes(self) -> tuple[str, ...]:
        """The warnings, and then what the reader had to say."""
        return *self.warnings, *self.light_curve.notes

    def as_dict(self) -> dict[str, object]:
        """Return the result as `identify --json` prints it."""
        return {
            "file": self.file,
            "period": self.period,
            "period_error": self.period_error,
            "epoch": self.epoch,
            "amplitude": self.shape.amplitude if self.shape else None,
            "class": self.star_class,
            "probabilities": self.probabilities,
            "unlike": self.unlike,
            "warnings": list(self.warnings),
            "reference": self.reference,
            "content_id": self.content_id,
            "simulated": self.simulated,
            "nearest": self.nearest.to_dict("records"),
            "search": self.search.as_dict() if self.search else None,
            "read": self.light_curve.as_dict(),
        }

    def as_row(self) -> dict[str, object]:
        """Return the result as one row of a table."""
        whole, read = self.as_dict(), self.light_curve
        return {
            "file": self.file,
            "star": read.star,
            "band": read.band,
            "points": len(read.photometry),
            **{
                key: whole[key] for key in ("period", "period_error", "epoch", "amplitude", "class")
            },
            **{f"p_{name}": value for name, value in sorted(self.probabilities.items())},
            "unlike": self.unlike,
            "nearest": None if self.nearest.empty else self.nearest["id"].iloc[0],
            "reference": self.reference,
            "content_id": self.content_id,
            "notes": " ".join(self.notes),
            **({"simulated": True} if self.simulated or read.simulated else {}),
        }

    def __repr__(self) -> str:
        found = f"{self.star_class}, {self.period:.7g} d" if self.shape else NO_PERIOD.lower()
        return f"<Identification of {self.file}: {found}>"


def period_text(period: float, error: float | None) -> str:
    """Write a period in days, to two figures of its error if it has one."""
    if not error:
        return f"{period:.10g} d"
    decimals = int(np.clip(1 - np.floor(np.log10(error)), 0, 10))
    return f"{period:.{decimals}f} ± {error:.{decimals}f} d"


def percent(probability: float) -> str:
    """Write a probability without rounding it to certainty."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def judge(
    curve: LightCurve, reference: Reference, period: float | PeriodSearch, epoch: float | None
) -> Judgement:
    """Fold on a given or a found period, and compare the result with the reference."""
    search = period if isinstance(period, PeriodSearch) else None
    days = period.period if isinstance(period, PeriodSearch) else period
    given, epoch = epoch, None if epoch is None else on_own_scale(epoch, curve)
    known = reference.collection
    unfolded = Judgement(
        reference=known.name, content_id=known.key, simulated=known.simulated, search=search
    )
    if search and not search.significant:
        warning = f"{NO_PERIOD}. The best, {days:.7g} d, could be chance."
        return replace(unfolded, warnings=(warning,))

    shape = fit_shape(curve.photometry, days)
    probabilities = reference.probabilities(shape)
    name = next(iter(probabilities), None)
    same_band = _same_band(curve.band, reference.band)
    nearest = reference.nearest(shape, _NEIGHBOURS, by_amplitude=same_band)
    warnings = _warnings(curve, shape, reference, search, same_band)
    if nearest["distance"].iloc[0] > reference.reach(name):
        warnings.insert(0, UNLIKE)
    if epoch != given:
        warnings.append(f"The epoch JD {given:.12g} is {epoch:.5f} on the file's scale.")

    if epoch is None:
        # Mid-span, an error in the period does not move the epoch.
        dip = shape.shift / len(shape.smooth) if name in reference.eclipsing else 0
        cycles = round((np.median(curve.photometry.time) - shape.epoch) / days)
        epoch = shape.epoch + days * (cycles + dip)
    shape = fit_shape(curve.photometry, days, float(epoch))
    return replace(
        unfolded,
        shape=shape,
        probabilities=probabilities,
        nearest=nearest,
        warnings=tuple(warnings),
    )


def _same_band(one: str | None, other: str | None) -> bool:
    """In a single letter the case counts: Sloan's i is not Cousins' I."""
    if not one or not other:
        return False
    return one == other if len(one) == 1 else one.casefold() == other.casefold()


def _warnings(
    curve: LightCurve,
    shape: Shape,
    reference: Reference,
    search: PeriodSearch | None,
    same_band: bool,
) -> list[str]:
    warnings = []
    if reference.collection.simulated:
        warnings.append("The reference is simulated, so the class rests on no real star.")
    if search is None and shape.coherence < 0.15:
        warnings.append("The fold shows little but scatter, so this may not be the star's period.")
    if search and search.doubled:
        warnings.append(
            "Half this period fits as well. The dip looks like an eclipse, so it was taken for "
            "two equal ones."
        )
    if search and (rival := search.rival):
        warnings.append(f"A period of {rival.period:.7g} d fits nearly as well.")
    if len(curve.photometry) < _FEW_POINTS:
        warnings.append(
            f"{len(curve.photometry)} points outline the shape poorly, so the probabilities may be "
            "too sure."
        )
    if not same_band:
        if curve.band and reference.band:
            bands = f"The band, {curve.band}, differs from the reference's, {reference.band}"
        else:
            bands = f"The {'reference' if curve.band else 'file'} names no band"
        warnings.append(f"{bands}, so amplitude does not count toward likeness.")
    return [*warnings, *reference.notes]
