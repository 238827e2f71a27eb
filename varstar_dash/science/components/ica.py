"""Independent components: the rotation of whitened scores that is least Gaussian.

The contrast is FastICA's, log cosh, and so are the solutions. They are reached by Picard-O (Ablin,
Cardoso & Gramfort 2018), a quasi-Newton descent that settles where FastICA's iteration wanders.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from varstar_dash.science.threads import serial_blas

TOLERANCE = 1e-6  # on the gradient of the contrast, per radian
_PILOT = 4096  # stars on which a large sample's rotation is roughed out
_CHUNK = 8192
_LONGEST_STEP = 0.5  # radians
_LEAST_CURVATURE = 0.01
_MEMORY = 15
_SIGN_CHANGES = 20


@dataclass(frozen=True, eq=False)
class Rotation:
    """Orthogonal `matrix` (k, k): the components are `matrix @ white`."""

    matrix: np.ndarray
    converged: bool


@serial_blas()
def independent_rotation(white: np.ndarray, *, seed: int, iterations: int = 1000) -> Rotation:
    """Rotate `white` (k, n), float32 scores of unit covariance, to independent components."""
    size, count = white.shape
    random = np.random.default_rng(seed)
    rotation = np.linalg.qr(random.standard_normal((size, size)))[0]
    if count > 4 * _PILOT:
        pilot = white.take(np.sort(random.choice(count, _PILOT, replace=False)), axis=1)
        rotation = _descend(pilot, rotation, 1e-3, iterations).matrix
    return _descend(white, rotation, TOLERANCE, iterations)


def _descend(
    white: np.ndarray, rotation: np.ndarray, tolerance: float, iterations: int
) -> Rotation:
    """Minimise Σ ±E log cosh(yᵢ) by L-BFGS, with + for heavy-tailed components."""
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_MEMORY)
    moments, tails = _statistics(white, rotation)
    signs, changes = np.where(tails > 0, 1.0, -1.0), 0
    for _ in range(iterations):
        # A component that is all but Gaussian could change sides for ever.
        if changes < _SIGN_CHANGES and np.any(signs * tails < 0):
            signs, changes = np.where(tails > 0, 1.0, -1.0), changes + 1
            history.clear()
        gradient = _gradient(moments, signs)
        if np.abs(gradient).max() < tolerance:
            return Rotation(rotation, converged=True)
        curvature = np.maximum(np.add.outer(np.abs(tails), np.abs(tails)), _LEAST_CURVATURE)
        step = -_inverse_hessian_times(gradient, curvature, history)
        step *= min(1.0, _LONGEST_STEP / np.abs(step).max())
        for _ in range(10):
            trial = _turn(step) @ rotation
            moments, tails = _statistics(white, trial)
            arrival = _gradient(moments, signs)
            # The trapezium rule gives the change of the contrast, which float32 cannot resolve.
            if np.vdot(gradient + arrival, step) < 0:
                break
            step /= 2
        rotation = trial
        if np.vdot(step, arrival - gradient) > 0:
            history.append((step, arrival - gradient))
        else:
            history.clear()
    return Rotation(rotation, converged=False)


def _statistics(white: np.ndarray, rotation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return E[tanh(yᵢ) yⱼ] (k, k), and E[tanh′(yᵢ) − yᵢ tanh(yᵢ)] (k,): 0 for a Gaussian."""
    size, count = white.shape
    single = rotation.astype(np.float32)
    products, squares = np.zeros((size, size)), np.zeros(size)
    for start in range(0, count, _CHUNK):
        components = single @ white[:, start : start + _CHUNK]
        score = np.tanh(components)
        products += score @ components.T
        squares += np.vecdot(score, score)
    return products / count, 1 - (squares + products.diagonal()) / count


def _gradient(moments: np.ndarray, signs: np.ndarray) -> np.ndarray:
    signed = signs[:, None] * moments
    return signed - signed.T


def _inverse_hessian_times(
    gradient: np.ndarray, curvature: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """The two-loop recursion of L-BFGS, about the Hessian of truly independent components."""
    result, weights = gradient.copy(), []
    for step, change in reversed(history):
        weights.append(np.vdot(step, result) / np.vdot(step, change))
        result -= weights[-1] * change
    result /= curvature
    for step, change in history:
        result += (weights.pop() - np.vdot(change, result) / np.vdot(step, change)) * step
    return result


def _turn(step: np.ndarray) -> np.ndarray:
    """Cayley's rotation, which is exp(step) to second order for an antisymmetric `step`."""
    identity = np.eye(len(step))
    return np.linalg.solve(identity - step / 2, identity + step / 2)
