"""Power against period."""

import numpy as np

from varstar_dash.science.periods.periodogram import Periodogram
from varstar_dash.web.figures.base import Figure, axis, figure, line, typed
from varstar_dash.web.figures.palette import BLUE


def periodogram_figure(periodogram: Periodogram, *, simulated: bool) -> Figure:
    trace = {
        **line(periodogram.period, periodogram.power, BLUE, width=1),
        "x": typed(periodogram.period, np.float64),
        "hoverinfo": "all",
        "hovertemplate": "P = %{x:.7g} d<br>power %{y:.3f}<extra></extra>",
    }
    highest = periodogram.period[np.argmax(periodogram.power)]
    return figure(
        [trace],
        simulated=simulated,
        note=f"Highest peak at {highest:.6g} d",
        xaxis=axis("Period (days)", type="log", dtick=1, exponentformat="none"),
        yaxis=axis("Lomb–Scargle power", rangemode="tozero"),
    )
