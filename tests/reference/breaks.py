"""The gain of a break, by one least-squares fit for each spline and place."""

import numpy as np
from scipy.interpolate import BSpline


def break_gain(x, y, weight, place, known):
    low, high = np.quantile(x, [0.005, 0.995])

    def cost(places):
        costs = []
        for intervals in (1, 2, 4, 8):
            knots = [*[low] * 3, *np.linspace(low, high, intervals + 1), *[high] * 3]
            spline = BSpline.design_matrix(x, knots, 3, extrapolate=True).toarray()
            bends = [column for c in places for column in (x > c, (x > c) * (x - c))]
            design = np.column_stack([spline, *bends]) * weight[:, None]
            fit = design @ np.linalg.lstsq(design, y * weight, rcond=None)[0]
            costs.append(np.sum((y * weight - fit) ** 2) + 5 * spline.shape[1])
        return min(costs)

    return cost(known) - cost([*known, place])
