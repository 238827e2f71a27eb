"""DCPCA exactly as it is written down, on the dense covariance."""

import numpy as np

EPSILON = np.finfo(float).eps


def iterate(covariance, x, rho):
    rho_epsilon = rho / np.log(1 + 1 / EPSILON)
    while True:
        a = covariance @ x
        y = np.sign(a) * np.maximum(np.abs(a) - rho_epsilon / (2 * (np.abs(x) + EPSILON)), 0)
        previous, x = x, y / np.linalg.norm(y) if y.any() else y
        if np.abs(x - previous).max() < 1e-6:
            return x


def objective(covariance, x, rho):
    rho_epsilon = rho / np.log(1 + 1 / EPSILON)
    return x @ covariance @ x - rho_epsilon * np.log1p(np.abs(x) / EPSILON).sum()


def paths(data, count, x0=None):
    """Yield each component's 101 penalties and vectors."""
    covariance = np.cov(data, rowvar=False)
    width = len(covariance)
    x0 = np.ones(width) / np.sqrt(width) if x0 is None else x0
    earlier = []
    for _ in range(count):
        pull = np.abs(covariance @ x0)
        rho = np.linspace(pull.min(), pull.max(), 101)
        vectors = np.array([iterate(covariance, x0, value) for value in rho])
        yield rho, vectors
        q = min((x for x in vectors if x.any()), key=lambda x: abs(np.mean(x == 0) - 0.965))
        q = q - sum((q @ other) * other for other in earlier)
        q /= np.linalg.norm(q)
        earlier.append(q)
        covariance = covariance - np.outer(q, q @ covariance)
        covariance = covariance - np.outer(covariance @ q, q)
