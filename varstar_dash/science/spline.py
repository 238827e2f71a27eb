"""Periodic quadratic B-splines on even knots, and the linear algebra that fits them.

A spline is its K coefficients. A symmetric matrix over them links each coefficient to the next
two, round the cycle, so it is stored as (K, 3): `band[j, d]` is the entry (j, (j + d) mod K).
"""

import numpy as np
from numba import njit

_WIDTH = 4


@njit(cache=True, nogil=True, error_model="numpy")
def locate(phase: float, knots: int) -> tuple[int, int, int, float, float, float]:
    """Return the three coefficients that matter at a phase in [0, 1), and their weights."""
    x = phase * knots
    j = min(int(x), knots - 1)
    f = x - j
    k = j + 1 if j + 1 < knots else 0
    m = k + 1 if k + 1 < knots else 0
    return j, k, m, 0.5 * (1 - f) * (1 - f), 0.5 + f * (1 - f), 0.5 * f * f


@njit(cache=True, nogil=True, error_model="numpy")
def evaluate(coefficients: np.ndarray, phase: np.ndarray, start: float, out: np.ndarray) -> None:
    """Fill `out` with the spline at each `phase + start`, both in [0, 1)."""
    for i in range(len(phase)):
        at = phase[i] + start
        j, k, m, a, b, c = locate(at - 1 if at >= 1 else at, len(coefficients))
        out[i] = a * coefficients[j] + b * coefficients[k] + c * coefficients[m]


@njit(cache=True, nogil=True, error_model="numpy")
def solve(band: np.ndarray, right: np.ndarray, solution: np.ndarray) -> None:
    """Solve a positive definite system in O(K), and replace `band` by that band of its inverse.

    Taking the unknowns in the order 0, K − 1, 1, K − 2, … turns the cycle into an ordinary band
    of half-width 4. LDLᵀ factors that, and Takahashi's recurrence gives the inverse.
    """
    knots = len(right)
    factor = np.zeros((knots + _WIDTH, _WIDTH + 2))  # the last column is the right-hand side
    for j in range(knots):
        p = min(2 * j, 2 * (knots - j) - 1)
        factor[p, _WIDTH + 1] = right[j]
        for d in range(3):
            k = j + d if j + d < knots else j + d - knots
            q = min(2 * k, 2 * (knots - k) - 1)
            factor[min(p, q), abs(p - q)] = band[j, d]

    for p in range(knots):
        pivot = 1 / factor[p, 0]
        for a in range(1, _WIDTH + 1):
            multiple = factor[p, a] * pivot
            for b in range(_WIDTH + 1):
                if b >= a:
                    factor[p + a, b - a] -= multiple * factor[p, b]
            factor[p + a, _WIDTH + 1] -= multiple * factor[p, _WIDTH + 1]
            factor[p, a] = multiple
        factor[p, 0] = pivot

    inverse = np.zeros((knots + _WIDTH, _WIDTH + 2))  # the last column is the solution
    for p in range(knots - 1, -1, -1):
        diagonal = factor[p, 0]
        value = diagonal * factor[p, _WIDTH + 1]
        for a in range(1, _WIDTH + 1):
            entry = 0.0
            for b in range(1, _WIDTH + 1):
                entry -= factor[p, b] * inverse[p + min(a, b), abs(a - b)]
            inverse[p, a] = entry
            diagonal -= factor[p, a] * entry
            value -= factor[p, a] * inverse[p + a, _WIDTH + 1]
        inverse[p, 0], inverse[p, _WIDTH + 1] = diagonal, value

    for j in range(knots):
        p = min(2 * j, 2 * (knots - j) - 1)
        solution[j] = inverse[p, _WIDTH + 1]
        for d in range(3):
            k = j + d if j + d < knots else j + d - knots
            q = min(2 * k, 2 * (knots - k) - 1)
            band[j, d] = inverse[min(p, q), abs(p - q)]
