"""Read → search → judge, as the page, the command and `identify` all run it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ParamSpec, Protocol, TypeAlias, TypeVar

from varstar_dash.analysis.identify.identification import Identification, Judgement, judge
from varstar_dash.analysis.identify.reading import File, Reading, read_either
from varstar_dash.analysis.identify.reference import Reference, train_reference
from varstar_dash.analysis.identify.spectrum import SpectrumIdentification
from varstar_dash.errors import VarstarError
from varstar_dash.formats.curves.reader import LightCurve
from varstar_dash.formats.spectra.reader import Spectrum, read_spectrum
from varstar_dash.science.periods.search import (
    LONGEST,
    SHORTEST,
    PeriodSearch,
    check_range,
    find_period,
)
from varstar_dash.store.collection import Collection
from varstar_dash.store.spectra import SpectraCollection

if TYPE_CHECKING:
    from varstar_dash.analysis.identify.cv_score import CvModel

P = ParamSpec("P")
T = TypeVar("T")

Result: TypeAlias = Identification | SpectrumIdentification


@dataclass(frozen=True)
class Failure:
    """A file of a batch that could not be identified, and why."""

    file: str
    error: str

    def as_dict(self) -> dict[str, object]:
        return {"file": self.file, "error": self.error}

    as_row = as_dict


@dataclass(frozen=True)
class Ephemeris:
    """A period in days and a time of phase 0. What is None is found from the light curve."""

    period: float | None = None
    epoch: float | None = None

    def __post_init__(self) -> None:
        if self.period is not None and not 0 < self.period < math.inf:
            raise VarstarError(f"The period must be a positive number of days, not {self.period}.")
        if self.epoch is not None and not math.isfinite(self.epoch):
            raise VarstarError(f"The epoch must be a time, not {self.epoch}.")


@dataclass(frozen=True)
class Absent:
    """In place of a reference that cannot be had. Only files that need it fail."""

    reason: str


class Runner(Protocol):
    """Calls a step, or recalls its result. A step's arguments are small, to serve as its key."""

    def __call__(self, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...


def afresh(step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return step(*args, **kwargs)


@dataclass(frozen=True)
class Subject:
    """One file, read in one way on first need. Without a `reading` it is taken for a spectrum."""

    file: File
    reading: Reading | None
    run: Runner

    @cached_property
    def content(self) -> LightCurve | Spectrum:
        found = self.run(_read, self.file, self.reading)
        if isinstance(found, VarstarError):
            raise copy(found)
        return found

    @property
    def curve(self) -> LightCurve:
        if isinstance(self.content, Spectrum):
            raise VarstarError(f"{self.file.name} is a spectrum, and has no period.")
        return self.content


@dataclass(frozen=True)
class Pipeline:
    """What holds for every file. With `curves` None, all files are taken for spectra."""

    curves: Collection | Reference | Absent | None
    spectra: SpectraCollection | Absent
    shortest: float = SHORTEST
    longest: float = LONGEST
    run: Runner = afresh

    def __post_init__(self) -> None:
        check_range(self.shortest, self.longest)

    def read(self, file: File, reading: Reading) -> Subject:
        return Subject(file, None if self.curves is None else reading, self.run)

    def search(self, subject: Subject) -> PeriodSearch:
        return self.run(_search, subject, self.shortest, self.longest)

    def identify(self, subject: Subject, ephemeris: Ephemeris) -> Result:
        """Judge a light curve at the given period or the one found, or score a spectrum."""
        name, content = subject.file.name, subject.content
        if isinstance(content, Spectrum):
            known = self.spectra_for(subject)
            score = self._cv_model.score(content)
            return SpectrumIdentification(name, score, known.name, known.key, known.simulated)
        period = ephemeris.period or self.search(subject)
        judgement = self.run(_judge, subject, self.reference, period, ephemeris.epoch)
        return Identification(file=name, light_curve=content, **vars(judgement))

    @cached_property
    def reference(self) -> Reference:
        """Trained on first need, so that a bad file is refused at once."""
        if isinstance(self.curves, Absent):
            raise VarstarError(self.curves.reason)
        if isinstance(self.curves, Collection):
            return self.run(train_reference, self.curves)
        assert self.curves is not None
        return self.curves

    def spectra_for(self, subject: Subject) -> SpectraCollection:
        if isinstance(self.spectra, Absent):
            raise VarstarError(f"{subject.file.name} looks like a spectrum. {self.spectra.reason}")
        return self.spectra

    @cached_property
    def _cv_model(self) -> "CvModel":
        from varstar_dash.analysis.identify.cv_score import cv_model  # slow to import

        assert isinstance(self.spectra, SpectraCollection)
        return self.run(cv_model, self.spectra)


def _read(file: File, reading: Reading | None) -> LightCurve | Spectrum | VarstarError:
    """A refusal is a result too, so that a runner need not parse a bad file twice."""
    source = file.source()
    try:
        return read_spectrum(source) if reading is None else read_either(source, reading)
    except VarstarError as error:
        return copy(error)  # without the traceback, whose frames hold the file


def _search(subject: Subject, shortest: float, longest: float) -> PeriodSearch:
    with _naming(subject) as curve:
        return find_period(curve.photometry, shortest=shortest, longest=longest)


def _judge(
    subject: Subject, reference: Reference, period: float | PeriodSearch, epoch: float | None
) -> Judgement:
    with _naming(subject) as curve:
        return judge(curve, reference, period, epoch)


@contextmanager
def _naming(subject: Subject) -> Iterator[LightCurve]:
    curve = subject.curve
    try:
        yield curve
    except VarstarError as error:
        raise VarstarError(f"{curve.name}: {error}") from error
