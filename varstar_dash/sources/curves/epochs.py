"""Whether a catalogue's epochs are on the time scale of its photometry."""

import math
from collections.abc import Sequence
from contextlib import suppress

from varstar_dash.errors import VarstarError
from varstar_dash.science.folding import PHASES
from varstar_dash.science.shape import fit_shape
from varstar_dash.sources.curves.stars import BandChoice, Bands, ListedStar

_FEWEST = 5
_NEAR = 0.05
_LEAST_NEAR = 0.4
"""By chance, a fifth of the epochs would be `_NEAR` in phase to maximum or minimum light."""


def epochs_miss(stars: Sequence[ListedStar], readings: Sequence[Bands], choice: BandChoice) -> bool:
    """Tell from a sample whether the epochs mark no extreme, as when they are half a day off."""
    near = []
    for star, bands in zip(stars, readings, strict=True):
        if bands.settled or math.isnan(star.period + star.epoch):
            continue
        with suppress(VarstarError):  # the import says why such a star is left out
            if not isinstance(points := bands.points[choice.pick(bands)], str):
                shape = fit_shape(points, star.period, star.epoch)
                extremes = PHASES[[shape.smooth.argmin(), shape.smooth.argmax()]]
                if shape.coherence > 0.5:
                    near.append(abs(extremes - extremes.round()).min() < _NEAR)
    return len(near) >= _FEWEST and sum(near) < _LEAST_NEAR * len(near)
