"""The gain of a break, by one generalised least-squares fit with it and one without."""

import numpy as np

from varstar_dash.science.breaks.scan import SMOOTH_HEIGHT, SMOOTH_LENGTH


def break_gain(x, y, weight, place, known):
    x, y, weight = (values[weight > 0] for values in (x, y, weight))

    def fit(places, whitening):
        bends = [column for c in places for column in (x > c, (x > c) * (x - c))]
        design = np.column_stack([x**0, x, x**2, *bends])
        return y - design @ np.linalg.lstsq(whitening @ design, whitening @ y)[0]

    height = SMOOTH_HEIGHT * fit(known, np.diag(weight)).std()
    trend = height**2 * np.exp(-0.5 * (np.subtract.outer(x, x) / SMOOTH_LENGTH) ** 2)
    whitening = np.linalg.inv(np.linalg.cholesky(trend + np.diag(weight**-2.0)))
    without, within = (whitening @ fit(places, whitening) for places in (known, [*known, place]))
    return without @ without - within @ within
