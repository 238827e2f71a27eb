"""Periodic quadratic B-splines on even knots, and the linear algebra that fits them.

A spline is its K coefficients. A symmetric matrix over them links each coefficient to the next
two, round the cycle, so it is stored as (K, 3): `band[j, d]` is the entry (j, (j + d) mod K).
"""

import numpy as np

from varstar_dash.science.kernel import kernel

_WIDTH = 4


@kernel
def locate(phase: float, knots: int) -> tuple[int, int, int, float, float, float]:
    """Return the three coefficients that matter at a phase in [0, 1), and their weights."""
    x = phase * knots
    j = min(int(x), knots - 1)
    f = x - j
    k = j + 1 if j + 1 < knots else 0
    m = k + 1 if k + 1 < knots else 0
    return j, k, m, 0.5 * (1 - f) * (1 - f), 0.5 + f * (1 - f), 0.5 * f * f


@kernel
def evaluate(coefficients: np.ndarray, phase: np.ndarray, start: float, out: np.ndarray) -> None:
    """Fill `out` with the spline at each `phase + start`, both in [0, 1)."""
    for i in range(len(phase)):
        at = phase[i] + start
        j, k, m, a, b, c = locate(at - 1 if at >= 1 else at, len(coefficients))
        out[i] = a * coefficients[j] + b * coefficients[k] + c * coefficients[m]


@kernel
def solve(band: np.ndarray, right: np.ndarray, solution: np.ndarray, work: np.ndarray) -> None:
    """Solve a positive definite system in O(K), and replace `band` by that band of its inverse.

    Taking the unknowns in the order 0, K − 1, 1, K − 2, … turns the cycle into an ordinary band
    of half-width 4. LDLᵀ factors that, and Takahashi's recurrence gives the inverse. `work` is
    (K + 4, 6): a row's five band entries, then its right-hand side or solution.
    """
    knots = len(right)
    for p in range(knots + _WIDTH):
        for a in range(_WIDTH + 2):
            work[p, a] = 0.0
    for j in range(knots):
        p = min(2 * j, 2 * (knots - j) - 1)
        work[p, 5] = right[j]
        for d in range(3):
            k = j + d if j + d < knots else j + d - knots
            q = min(2 * k, 2 * (knots - k) - 1)
            work[min(p, q), abs(p - q)] = band[j, d]

    for p in range(knots):
        pivot = 1 / work[p, 0]
        a, b, c, e, value = work[p, 1], work[p, 2], work[p, 3], work[p, 4], work[p, 5]
        work[p, 0] = pivot
        for d in range(1, _WIDTH + 1):
            multiple = a * pivot
            work[p, d] = multiple
            work[p + d, 0] -= multiple * a
            work[p + d, 1] -= multiple * b
            work[p + d, 2] -= multiple * c
            work[p + d, 3] -= multiple * e
            work[p + d, 5] -= multiple * value
            a, b, c, e = b, c, e, 0.0

    for p in range(knots - 1, -1, -1):
        a, b, c, e = work[p, 1], work[p, 2], work[p, 3], work[p, 4]
        diagonal, value = work[p, 0], work[p, 0] * work[p, 5]
        for d in range(1, _WIDTH + 1):
            entry = -e * work[p + d, 4 - d] - c * work[p + min(d, 3), abs(d - 3)]
            entry -= b * work[p + min(d, 2), abs(d - 2)] + a * work[p + 1, d - 1]
            diagonal -= work[p, d] * entry
            value -= work[p, d] * work[p + d, 5]
            work[p, d] = entry
        work[p, 0], work[p, 5] = diagonal, value

    for j in range(knots):
        p = min(2 * j, 2 * (knots - j) - 1)
        solution[j] = work[p, 5]
        for d in range(3):
            k = j + d if j + d < knots else j + d - knots
            q = min(2 * k, 2 * (knots - k) - 1)
            band[j, d] = work[min(p, q), abs(p - q)]
