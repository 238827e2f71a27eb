"""One star of a user's catalogue: its bands, the one that gives its curves, and its period."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from varstar_dash.classes import UNKNOWN
from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import CurveTable, best_band, match_name
from varstar_dash.science.photometry import Photometry
from varstar_dash.sources.pipeline.chunks import StarBand

ANY_BAND = "any"

_FARTHEST_EPOCH = 20_000  # days from the data; JD, MJD and JD − 2450000 differ by more
_ENOUGH_POINTS = 30
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Bands:
    """A star's photometry, or the reason why a band has none. An unnamed band is ""."""

    points: dict[str, Photometry | str]
    dropped: dict[str, int] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    simulated: bool = False
    settled: bool = False  # exported by us: the first band is the main one, and the epoch fits
    without_mean: frozenset[str] = frozenset()

    @property
    def counts(self) -> dict[str, int]:
        return {band: 0 if isinstance(p, str) else len(p) for band, p in self.points.items()}


@dataclass(frozen=True)
class ListedStar:
    """A row of the catalogue, and its photometry or how to read it. What is not known is NaN."""

    row: int
    period: float
    epoch: float
    source: Bands | Callable[[], Bands]

    def read(self) -> Bands:
        try:
            return self.source if isinstance(self.source, Bands) else self.source()
        except VarstarError as error:
            return Bands({"": str(error)})


@dataclass(frozen=True)
class BandChoice:
    """Curves come from `band`. A star that lacks it is left out if `strict`."""

    band: str
    strict: bool
    by_user: bool = False

    @classmethod
    def of(cls, asked: str | None, sample: list[Bands]) -> "BandChoice":
        """Take the band that was `asked` for, or else the one that a sample of the stars favours.

        Shape and amplitude change with the band, so one that nearly all stars have is required
        of all. A catalogue gathered from many surveys has no such band.
        """
        if asked and asked.casefold() != ANY_BAND:
            return cls(asked, strict=True, by_user=True)
        counts = [bands.counts for bands in sample if any(bands.counts.values())]
        band = best_band(Counter(map(best_band, counts))) if counts else ""
        nearly_all = sum(bool(one.get(band)) for one in counts) >= _NEARLY_ALL * len(counts)
        return cls(band, strict=bool(band) and nearly_all and not asked)

    def pick(self, bands: Bands) -> str:
        counts = bands.counts
        if not counts:
            raise VarstarError("Its light curve has no points.")
        if list(counts) == [""] or (bands.settled and not self.by_user):
            return next(iter(counts))
        if self.by_user:
            return match_name("It", "band", self.band, counts)
        if counts.get(self.band, -1) >= min(_ENOUGH_POINTS, max(counts.values())):
            return self.band
        if self.strict and self.band not in counts:
            raise VarstarError(
                f"It has no band {self.band}, which the other stars' curves are in. "
                f"`--band {ANY_BAND}` would take another."
            )
        return self.band if self.strict else best_band(counts)


def read_bands(curves: CurveTable, star: str, *, unnamed: str = "") -> Bands:
    """Take every band of `star` from a table. `unnamed` is the band where it names none."""
    points: dict[str, Photometry | str] = {}
    dropped, without_mean = {}, set()
    for band in curves.bands(star):
        name = band or unnamed
        try:
            curve = curves.curve(star=star, band=band)
        except VarstarError as error:
            points[name] = str(error)
            continue
        if curve.is_flux and name in ("I", "V"):  # even with a zero point, they are not Vega's
            name += " (from flux)"
        points[name], dropped[name] = curve.photometry, sum(curve.dropped.values())
        if not curves.has_zero_point:
            without_mean.add(name)
    return Bands(points, dropped, simulated=curves.simulated, without_mean=frozenset(without_mean))


def series_of(stars: list[ListedStar], choice: BandChoice) -> Iterator[StarBand]:
    """Read `stars` and search for the periods that they lack. This is an import's chunk."""
    for star in stars:
        bands = star.read()
        try:
            main = choice.pick(bands)
            points = bands.points[main]
            if isinstance(points, str):
                raise VarstarError(points)
            period, epoch, remarks = _ephemeris(star, points, settled=bands.settled)
        except VarstarError as error:
            yield StarBand(star.row, UNKNOWN, str(error))
            continue
        name = main or (choice.band if choice.by_user else UNKNOWN)
        source = "an unnamed band (--band names it)" if name == UNKNOWN else f"band {name}"
        lost = [other for other, points in bands.points.items() if isinstance(points, str)]
        remarks += (*bands.remarks, f"Curves from {source}")
        remarks += tuple(f"Band {other} left out, as unreadable or too short" for other in lost)
        found = _star_band(star.row, name, points, bands, main)
        yield replace(found, period=period, epoch=epoch, remarks=remarks)
        for other, points in bands.points.items():
            if other != main and not isinstance(points, str):
                found = _star_band(star.row, other or UNKNOWN, points, bands, other)
                yield replace(found, main=False)


def _star_band(row: int, name: str, points: Photometry, bands: Bands, key: str) -> StarBand:
    has_mean = key not in bands.without_mean
    return StarBand(row, name, points, dropped=bands.dropped.get(key, 0), has_mean=has_mean)


def _ephemeris(
    star: ListedStar, points: Photometry, *, settled: bool
) -> tuple[float, float, tuple[str, ...]]:
    """Return the period, the epoch (NaN to measure it) and remarks on where they come from."""
    period, epoch, remarks = star.period, star.epoch, []
    reach = _FARTHEST_EPOCH
    if math.isnan(period):
        from varstar_dash.science.periods.search import find_period

        search = find_period(points)
        if not search.significant:
            raise VarstarError("It has no period in the catalogue, and no significant one.")
        period = search.period
        remarks.append("Period searched for")
        reach = 0  # a period of ours keeps phase only across the data
    if not settled and max(points.time.min() - epoch, epoch - points.time.max()) > reach:
        epoch = math.nan
        remarks.append("Epoch measured, as the catalogue's is far from the times of the points")
    return period, epoch, tuple(remarks)
