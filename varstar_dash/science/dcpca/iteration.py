"""The DCPCA iteration for one penalty (Sriperumbudur, Torres & Lanckriet 2011).

With A = F Fᵀ, a step is

    a = A x,    y = sign(a) max(|a| − ρε / (2 (|x| + ε)), 0),    x = y / ‖y‖

Two facts make it quick. A variable that reaches zero stays there, so each ρ keeps its own list of
live rows of F. And a row is read once a step: its a and y need only Fᵀx, so its share of the next
Fᵀx is added while it is still in the cache. Neither can be said in whole-matrix operations.
"""

import numpy as np

from varstar_dash.science.kernel import summing_kernel

EPSILON = float(np.finfo(np.float64).eps)
TOLERANCE = 1e-6
MAX_ITERATIONS = 20_000


def iterate(
    factor: np.ndarray, start: np.ndarray, rho: float, max_iterations: int = MAX_ITERATIONS
) -> tuple[np.ndarray, int]:
    """Return the sparse vector (m,) and the iterations taken, `max_iterations` if unconverged.

    `factor` is F, (m, r), C-contiguous float64, and `start` a unit vector (m,). The result has
    unit norm, or is all zero where the penalty outweighs every variable.
    """
    half_penalty = rho / np.log1p(1 / EPSILON) / 2
    vector = start.astype(np.float64)
    live = np.arange(len(vector), dtype=np.uint32)  # unsigned, so never tested for wrapping
    taken = _iterate(factor, vector, live, half_penalty, max_iterations)
    return vector, taken


@summing_kernel
def _shrink(a: float, x: float, half_penalty: float) -> float:
    return np.copysign(max(abs(a) - half_penalty / (abs(x) + EPSILON), 0.0), a)


@summing_kernel
def _iterate(
    factor: np.ndarray, x: np.ndarray, live: np.ndarray, half_penalty: float, max_iterations: int
) -> int:
    count, rank = factor.shape
    y, scores, following = np.zeros(count), np.zeros(rank), np.zeros(rank)
    trace = 0.0
    for i in range(count):
        for j in range(rank):
            scores[j] += x[i] * factor[i, j]
            trace += factor[i, j] ** 2
    # |a| never exceeds the trace, so only at a vanishing ρ can a zero come back.
    zeros_stay = half_penalty / EPSILON >= trace

    for iteration in range(1, max_iterations + 1):
        # Four rows share each load of `scores` and each store to `following`.
        last = count - 1
        for at in range(0, count, 4):
            i0, i1 = live[at], live[min(at + 1, last)]
            i2, i3 = live[min(at + 2, last)], live[min(at + 3, last)]
            a0 = a1 = a2 = a3 = 0.0
            for j in range(rank):
                a0 += factor[i0, j] * scores[j]
                a1 += factor[i1, j] * scores[j]
                a2 += factor[i2, j] * scores[j]
                a3 += factor[i3, j] * scores[j]
            y[i0] = y0 = _shrink(a0, x[i0], half_penalty)
            y[i1] = y1 = _shrink(a1, x[i1], half_penalty)
            y[i2] = y2 = _shrink(a2, x[i2], half_penalty)
            y[i3] = y3 = _shrink(a3, x[i3], half_penalty)
            # Past the end the last row repeats, and must count once.
            y1, y2, y3 = y1 * (at + 1 <= last), y2 * (at + 2 <= last), y3 * (at + 3 <= last)
            for j in range(rank):
                following[j] += (
                    y0 * factor[i0, j]
                    + y1 * factor[i1, j]
                    + y2 * factor[i2, j]
                    + y3 * factor[i3, j]
                )

        square = 0.0
        for at in range(count):
            square += y[live[at]] ** 2
        scale = 1 / np.sqrt(square) if square > 0 else 0.0
        for j in range(rank):
            scores[j] = following[j] * scale
            following[j] = 0.0
        change, kept = 0.0, 0
        for at in range(count):
            i = live[at]
            change = max(change, abs(y[i] * scale - x[i]))
            x[i] = y[i] * scale
            if x[i] != 0 or not zeros_stay:
                live[kept] = i
                kept += 1
        count = kept
        if change < TOLERANCE:
            return iteration
    return max_iterations
