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


def penalties(covariance, x0, reach):
    pull = np.abs(covariance @ x0)
    rho = np.linspace(pull.min(), pull.max(), 101)
    rho[0] = 0
    if reach == 1:
        return rho
    # The first iteration keeps a loading while |a| > ρε / (2 (|x| + ε)).
    limits = sorted(pull * 2 * (np.abs(x0) + EPSILON) * np.log(1 + 1 / EPSILON), reverse=True)
    left = sum(limit > rho[-1] for limit in limits)
    counts = np.geomspace(left, max(reach * left, 1), 50)
    return np.r_[rho[::2], np.interp(counts, range(1, len(limits) + 1), limits) * (1 - 1e-9)]


def paths(data, count, x0=None, steps=None, reaches=None):
    """Yield each component's 101 penalties and vectors, deflating at `steps` or the optimum."""
    covariance = np.cov(data, rowvar=False)
    width = len(covariance)
    x0 = np.ones(width) / np.sqrt(width) if x0 is None else x0
    earlier = []
    for index in range(count):
        rho = penalties(covariance, x0, reaches[index] if reaches else 1)
        vectors = np.array([iterate(covariance, x0, value) for value in rho])
        yield rho, vectors
        q = min((x for x in vectors if x.any()), key=lambda x: abs(np.mean(x == 0) - 0.965))
        q = q if steps is None else vectors[steps[index]]
        q = q - sum((q @ other) * other for other in earlier)
        q /= np.linalg.norm(q)
        earlier.append(q)
        covariance = covariance - np.outer(q, q @ covariance)
        covariance = covariance - np.outer(covariance @ q, q)
