"""The lines of cataclysmic variables, and which of them a sparse eigenspectrum keeps."""

import numpy as np
import pandas as pd

from varstar_dash.resources import data_table
from varstar_dash.science.spectra.line_profiles import nearest_line


def spectral_lines() -> pd.DataFrame:
    """Columns: name, series, vacuum (Å), and whether the tuned classifier measures the line."""
    return data_table("spectral_lines.csv")


def line_regions(wavelength: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the lines' names and "elsewhere", and for each pixel the index of its name.

    A pixel belongs to the nearest line within 40 Å.
    """
    lines = spectral_lines()
    owner = nearest_line(wavelength, lines["vacuum"].to_numpy())
    return [*lines["name"], "elsewhere"], owner % (len(lines) + 1)
