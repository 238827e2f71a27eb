"""The lines of cataclysmic variables, and which of them a sparse eigenspectrum keeps."""

from functools import cache

import numpy as np
import pandas as pd

from varstar_dash.resources import bundled
from varstar_dash.science.line_profiles import nearest_line

ELSEWHERE = "elsewhere"


@cache
def spectral_lines() -> pd.DataFrame:
    """Columns: name, series, vacuum (Å), and whether the tuned classifier measures the line."""
    return pd.read_csv(bundled("data") / "spectral_lines.csv", encoding="utf-8")


def line_weights(wavelength: np.ndarray, vectors: np.ndarray) -> pd.DataFrame:
    """Share out each vector's squared weight among the lines: a row a line, a column a vector.

    A pixel belongs to the nearest line within 40 Å. The last row holds all other pixels.
    """
    lines = spectral_lines()
    owner = nearest_line(wavelength, lines["vacuum"].to_numpy()) % (len(lines) + 1)
    shares = np.square(vectors) @ (owner[:, None] == np.arange(len(lines) + 1))
    return pd.DataFrame(shares.T, index=[*lines["name"], ELSEWHERE])
