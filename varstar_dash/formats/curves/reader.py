"""The one reader of light curves, whatever survey or program wrote them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.columns import (
    PointColumns,
    find_columns,
    find_labels,
    is_simulated,
    known_names,
    name_columns,
    needed_names,
)
from varstar_dash.formats.curves.points import Points, read_points
from varstar_dash.formats.curves.surveys import recognise
from varstar_dash.formats.curves.times import time_offset
from varstar_dash.formats.source import Source
from varstar_dash.formats.tables.cells import Table, match_names, name_key
from varstar_dash.formats.tables.reader import read_table
from varstar_dash.science.photometry import Photometry
from varstar_dash.words import counted, listed, shorten

FEWEST_POINTS = 5
_MOST_BANDS, _MOST_STARS = 200, 100_000
_ROUNDED_ID = r"\d[.,]\d+[eE]\+\d\d"
_LONGEST_SPAN = 200_000  # days; no star has been measured for five centuries
# Among bands that are about equally well observed, those with small errors and near OGLE's I.
_PREFERRED = ("I", "G", "i", "r", "zr", "R", "o", "V", "g", "zg")


@dataclass(frozen=True)
class LightCurve:
    """One star in one band, and how it was read. An unnamed band or star is None."""

    name: str
    photometry: Photometry  # sorted by time, on the file's own time scale
    time_column: str
    mag_column: str
    err_column: str | None
    columns: tuple[str, ...]
    band: str | None
    bands: dict[str, int]  # usable points of this star, by band
    star: str | None
    stars: dict[str, int]  # usable points, by star
    dropped: dict[str, int]  # points of this star and band, by reason
    is_flux: bool  # in the file
    simulated: bool  # by the file's own mark
    notes: tuple[str, ...]
    survey: str | None = None  # whose table it was recognised as
    time_offset: float | None = None  # added to the times, it gives Julian dates

    def summary(self) -> str:
        """Say in one sentence what was read."""
        used = [self.time_column, self.mag_column, *filter(None, [self.err_column])]
        text = counted(len(self.photometry), "point", simulated=self.simulated)
        text += f" of {self.star}" if self.star else ""
        text += f" in band {self.band}" if self.band else ""
        text += f", from columns {', '.join(used)}"
        return text + (f"; dropped: {_reasons(self.dropped)}." if self.dropped else ".")

    def as_dict(self) -> dict[str, object]:
        """Return everything but the points, for JSON."""
        fields = {key: value for key, value in vars(self).items() if key != "photometry"}
        return {"points": len(self.photometry), **fields}


def read_light_curve(
    source: Source,
    *,
    time: str | None = None,
    mag: str | None = None,
    err: str | None = None,
    band: str | None = None,
    star: str | None = None,
) -> LightCurve:
    """Read one star in one band from a path, or from the name and bytes of an upload.

    `time`, `mag` (which may hold fluxes) and `err` name columns, or number them from 1 in a
    file without a header; `err="none"` ignores errors. `band` and `star` choose among those in
    the file, by default the best observed.
    """
    return CurveTable.read(source, time=time, mag=mag, err=err).curve(band=band, star=star)


class CurveTable:
    """The light curves in a table, which may hold many stars and bands."""

    def __init__(
        self,
        table: Table,
        most_stars: int | None = None,
        /,
        *,
        time: str | None = None,
        mag: str | None = None,
        err: str | None = None,
        star_column: str | None = None,
    ) -> None:
        self.table = table = name_columns(table)
        self.survey = survey = recognise(table)
        series, self._notes = find_columns(table, survey, time=time, mag=mag, err=err)
        self._series = [read_points(table, survey, columns) for columns in series]
        self._usable = [points.usable for points in self._series]
        self.star_column = star_column or find_labels(
            table, survey, "star", series, most_stars or len(table)
        )
        self.simulated = is_simulated(table)
        meta = table.meta
        self._star_codes, self._star_names = self._labels(
            self.star_column, meta.get("object") or meta.get("name")
        )
        self._band_column = find_labels(table, survey, "band", series, _MOST_BANDS)
        self._band_codes, bands = self._labels(
            self._band_column, meta.get("filter") or meta.get("telescop")
        )
        named = [survey.bands.get(name_key(band), band) for band in bands]
        self._band_names = named if len(set(named)) == len(bands) else bands

    @classmethod
    def read(cls, source: Source, **columns: str | None) -> "CurveTable":
        """Read a file, with the `time`, `mag` and `err` columns if they are given."""
        chosen = [*filter(None, columns.values())]
        table = read_table(source, expect=known_names() + chosen, only=needed_names(chosen))
        return cls(table, _MOST_STARS, **columns)

    def _labels(self, column: str | None, default: str | None) -> tuple[np.ndarray, list[str]]:
        if column is None:
            return np.zeros(len(self.table), np.int8), [default or ""]
        codes, names = self.table.categories(column)
        # Spellings of one name go by the commonest.
        keys = [name_key(name) for name in names]
        if column == self.star_column and len(set(keys)) == 2 and "" in keys:
            keys = [max(keys)] * len(keys)  # the one star is not named in every row
        spelling: dict[str, str] = {}
        for code in np.argsort(-np.bincount(codes), kind="stable"):
            spelling[keys[code]] = spelling.get(keys[code]) or names[code]
        position = {key: n for n, key in enumerate(spelling)}
        return np.array([position[key] for key in keys], np.int32)[codes], list(spelling.values())

    @property
    def point_columns(self) -> set[str]:
        """The columns that the light curves are read from."""
        series = (points.columns for points in self._series)
        used = {name for c in series for name in (c.time, c.mag, c.err, c.signal_to_noise)}
        return set(filter(None, [*used, self._band_column]))

    @property
    def has_zero_point(self) -> bool:
        """False where the magnitudes come from fluxes in no known unit."""
        return all(points.has_zero_point for points in self._series)

    @cached_property
    def stars(self) -> dict[str, int]:
        """The usable points of each star, best observed first."""
        codes, stars = self._star_codes, len(self._star_names)
        counts = np.sum([np.bincount(codes[one], minlength=stars) for one in self._usable], axis=0)
        return _ranked(dict(zip(self._star_names, counts.tolist(), strict=True)))

    @cached_property
    def _index(self) -> tuple[dict[str, int], np.ndarray, np.ndarray]:
        """Each star's number, the rows in order of star, and where each star's rows start."""
        order = np.argsort(self._star_codes, kind="stable").astype(np.int32)
        starts = np.r_[0, np.cumsum(np.bincount(self._star_codes))]
        return {star: n for n, star in enumerate(self._star_names)}, order, starts

    def _by_band(self, star: str) -> dict[str, tuple[int, np.ndarray]]:
        """Return the series and the rows of each of a star's bands."""
        numbers, order, starts = self._index
        rows = order[starts[numbers[star]] : starts[numbers[star] + 1]]
        if self._series[0].columns.band:
            return {str(one.columns.band): (n, rows) for n, one in enumerate(self._series)}
        codes = self._band_codes[rows]
        return {self._band_names[code]: (0, rows[codes == code]) for code in np.unique(codes)}

    def bands(self, star: str) -> dict[str, int]:
        """Return the usable points of `star` in each band, best observed first."""
        parts = self._by_band(star).items()
        return _ranked({band: int(self._usable[n][rows].sum()) for band, (n, rows) in parts})

    def curve(self, *, band: str | None = None, star: str | None = None) -> LightCurve:
        """Return one star in one band, by default the best observed."""
        name = self.table.name
        notes = list(self._notes)
        if self.simulated:
            notes.append("These points are simulated.")
        if star is None:
            with_band = (one for one in self.stars if band is None or band in self.bands(one))
            star = next(with_band, next(iter(self.stars)))
            if len(self.stars) > 1:
                notes.append(f"The file holds {len(self.stars):,} stars; only {star} was read.")
        star = match_name(name, "star", star, self.stars)
        bands = self.bands(star)
        if band is None:
            band = best_band(bands)
            if len(bands) > 1:
                notes.append(f"Of the bands {listed(list(bands))}, only {band} was read.")
        # Where the file names no band, the caller's word for it stands.
        in_file = "" if list(bands) == [""] else match_name(name, "band", band, bands)
        series, rows = self._by_band(star)[in_file]
        points = self._series[series]
        photometry, dropped, more = self._clean(points, rows)
        if re.fullmatch(_ROUNDED_ID, star) and np.mean(np.diff(photometry.time) == 0) > 0.1:
            raise VarstarError(
                f"{name} mixes stars: a spreadsheet has rounded their ids to {star}. Use the "
                "original file, or import the ids as text."
            )
        return LightCurve(
            name=name,
            photometry=photometry,
            time_column=points.columns.time,
            mag_column=points.columns.mag,
            err_column=points.columns.err or points.columns.signal_to_noise,
            columns=(*self.table.columns, *self.table.unread),
            band=in_file or band or None,
            bands={} if list(bands) == [""] else bands,
            star=star or None,
            stars={} if self._star_names == [""] else self.stars,
            dropped=dropped,
            is_flux=points.columns.is_flux,
            simulated=self.simulated,
            notes=(*notes, *points.notes, *more),
            survey=self.survey.name,
            time_offset=time_offset(self.table, self.survey, points.columns.time, photometry.time),
        )

    def _clean(
        self, points: Points, rows: np.ndarray
    ) -> tuple[Photometry, dict[str, int], list[str]]:
        dropped: Counter[str] = Counter()
        for reason, faulty in points.faults.items():
            bad = faulty[rows]
            dropped[reason], rows = int(bad.sum()), rows[~bad]
        if not np.all(np.diff(points.time[rows]) > 0):
            rows = rows[np.lexsort((points.err[rows], points.mag[rows], points.time[rows]))]
            new = (np.diff(points.time[rows]) != 0) | (np.diff(points.mag[rows]) != 0)
            dropped["repeated row"], rows = int(np.sum(~new)), rows[np.r_[True, new]]
        dropped = +dropped
        time, mag = points.time[rows], points.mag[rows]
        self._check(points.columns, Photometry(time, mag, None), rows, dropped)

        err, notes = points.err[rows], []
        lacking = int(np.isnan(err).sum())
        if 2 * lacking > len(rows):
            if lacking < len(rows):
                notes.append("Most points have no error, so all count equally.")
        elif lacking:
            notes.append(f"Points without an error ({lacking:,}) were given the median error.")
            err = np.where(np.isnan(err), np.nanmedian(err), err)
        errors = None if 2 * lacking > len(rows) else err
        return Photometry(time, mag, errors), dict(dropped), notes

    def _check(
        self, columns: PointColumns, kept: Photometry, rows: np.ndarray, dropped: dict[str, int]
    ) -> None:
        name, time, mag = self.table.name, kept.time, kept.mag
        if len(rows) < FEWEST_POINTS:
            why = f" (dropped: {_reasons(dropped)})" if dropped else ""
            raise VarstarError(
                f"{name} has {counted(len(rows), 'usable point')}{why}. A light curve "
                f"needs at least {FEWEST_POINTS}."
            )
        for column, values in (columns.mag, mag), (columns.time, time):
            if np.ptp(values) == 0:
                raise VarstarError(
                    f"{name} is constant: column {shorten(column)} has the same value at every "
                    "point, so there is no variation to study. Check that it is the right column."
                )
        if np.ptp(time) > _LONGEST_SPAN:
            odd = np.argmax(np.abs(time - np.median(time)))
            raise VarstarError(
                f"{self.table.where(rows[odd])}: the time {time[odd]:.10g} is centuries from "
                f"others in {shorten(columns.time)}. Give all times in days, with one offset."
            )


def best_band(counts: dict[str, int]) -> str:
    """Choose the band to use when the user has not, from the points in each."""
    ranked = _ranked(counts)
    close = [band for band, count in ranked.items() if count >= 0.8 * max(counts.values())]
    return next((band for band in _PREFERRED if band in close), close[0])


def _ranked(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _reasons(dropped: dict[str, int]) -> str:
    return ", ".join(f"{reason} ({count:,})" for reason, count in dropped.items())


def match_name(name: str, what: str, wanted: str, known: dict[str, int]) -> str:
    """Match in any letter case, unless that is ambiguous, as between bands r and R."""
    if wanted in known:
        return wanted
    [position] = match_names([wanted], list(known))
    if position < 0:
        there = listed(list(known)) or f"no column of {what}s"
        raise VarstarError(f"{name} has no {what} {shorten(wanted)}. It has {there}.")
    return list(known)[position]
