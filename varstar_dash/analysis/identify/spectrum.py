"""What one spectrum turns out to be, judged against a reference."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from varstar_dash.analysis.identify.cv_score import CvScore


@dataclass(frozen=True, eq=False, repr=False)
class SpectrumIdentification:
    """How like a cataclysmic variable's a spectrum is.

    `content_id` and `simulated` are about the reference.
    """

    file: str
    score: "CvScore"
    reference: str
    content_id: str
    simulated: bool

    @property
    def probabilities(self) -> dict[str, float]:
        """The likelier first."""
        both = [("CV", self.score.probability), ("not CV", 1 - self.score.probability)]
        return dict(sorted(both, key=lambda pair: -pair[1]))

    @property
    def star_class(self) -> str:
        return next(iter(self.probabilities))

    @property
    def notes(self) -> tuple[str, ...]:
        return self.score.notes

    def as_dict(self) -> dict[str, object]:
        """Return the result as `identify --json` prints it."""
        return {
            "file": self.file,
            "period": None,
            "class": self.star_class,
            "probabilities": self.probabilities,
            "spc": self.score.spc.tolist(),
            "warnings": list(self.notes),
            "reference": self.reference,
            "content_id": self.content_id,
            "simulated": self.simulated,
        }

    def as_row(self) -> dict[str, object]:
        """Return the result as one row of a table."""
        return {
            "file": self.file,
            "class": self.star_class,
            **{f"p_{name}": value for name, value in sorted(self.probabilities.items())},
            **{f"spc{n}": float(value) for n, value in enumerate(self.score.spc, start=1)},
            "reference": self.reference,
            "content_id": self.content_id,
            "notes": " ".join(self.notes),
            **({"simulated": True} if self.simulated else {}),
        }

    def __repr__(self) -> str:
        return f"<Identification of {self.file}: CV score {self.score.probability:.2f}>"
