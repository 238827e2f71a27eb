"""Points far from any other, and points nearer to another class than to their own."""

import numpy as np

from varstar_dash.science.rows import Rows, spread
from varstar_dash.science.similarity.neighbours import neighbour_distances
from varstar_dash.science.threads import in_parallel

NEIGHBOURS = 5
VOTERS = 10
VISIBLE = 0.01  # of the amplitude: a smaller difference is not odd, however well measured
_CELL = 256
_BATCH = 20_000
_ALL_PAIRS = 200_000_000  # up to this many, every pair is compared
_SHORT_LISTS = ((96, 12_000), (1500, 3000))  # stars looked at in each class, and stars then kept


def most_isolated(
    points: np.ndarray, errors: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and scores of the `count` most isolated `points` (n, d), best first.

    A score is (d − e) / √(e² + 0.01²), for the mean distance d to the five nearest points and the
    point's error e.
    The answer is exact: distances to some of the points bound the score from above. The points
    around it, then ever larger subsets, rule out all but a few contenders, and only those are
    compared with every point.
    """
    everyone, neighbours = np.arange(len(points)), min(NEIGHBOURS, len(points) - 1)

    def scores(which: np.ndarray, among: np.ndarray) -> np.ndarray:
        near = [
            neighbour_distances(points[batch], Rows(points, among), neighbours + 1)
            for batch in _batches(which, _BATCH)
        ]
        distances = np.concatenate(near)[:, 1:].mean(axis=1)  # the first may be the point itself
        return (distances - errors[which]) / np.hypot(errors[which], VISIBLE)

    bounds, exact = np.empty(len(points)), np.full(len(points), -np.inf)
    cells = _cells(points, everyone)
    bounds[np.concatenate(cells)] = np.concatenate(in_parallel(lambda c: scores(c, c), cells))
    contenders = everyone
    for fraction in (100, 20, 4):
        leaders = contenders[largest(bounds[contenders], count + count // 2)]
        exact[leaders] = scores(leaders, everyone)
        cutoff = exact[largest(exact, count)[-1]]
        contenders = np.flatnonzero((bounds > cutoff) & np.isinf(exact))
        if len(contenders) <= 2 * count:
            break
        among = spread(len(points), len(points) // fraction + 1)
        bounds[contenders] = np.minimum(bounds[contenders], scores(contenders, among))
    contenders = contenders[bounds[contenders] > cutoff]
    if len(contenders):
        exact[contenders] = scores(contenders, everyone)
    best = largest(exact, count)
    return best, exact[best]


def _cells(points: np.ndarray, which: np.ndarray) -> list[np.ndarray]:
    """Halve `which` along its widest direction, again and again, into cells of near points."""
    if len(which) <= _CELL:
        return [np.sort(which)]
    axis = points[which[spread(len(which), 200)]].var(axis=0).argmax()
    halves = np.split(
        which[np.argpartition(points[which, axis], len(which) // 2)], [len(which) // 2]
    )
    return [cell for half in halves for cell in _cells(points, half)]


def strangers(
    points: np.ndarray, classes: list[np.ndarray], errors: np.ndarray, judged: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Find which of the `judged` points have neighbours mostly of one other class, the rival.

    `classes` lists the positions of each class in `points` (n, d). Returns the positions, how many
    times further the own class is than the rival, the rival, and its share of the ten nearest.
    Comparing all pairs of a large set is quadratic, so there a first look at part of each class
    draws up a short list. What is returned is exact, but a few cases may be missed.
    """
    own = np.zeros(len(points), np.intp)
    for number, members in enumerate(classes):
        own[members] = number

    def judge(which: np.ndarray, among: list[np.ndarray]) -> list[np.ndarray]:
        parts = []
        for batch in _batches(which, _BATCH * 8 // len(classes)):
            near = [neighbour_distances(points[batch], Rows(points, r), VOTERS + 1) for r in among]
            parts.append(_compare(np.stack(near, axis=1), own[batch], errors[batch]))
        return [np.concatenate(values) for values in zip(*parts, strict=True)]

    if len(judged) == 0:
        return judged, np.empty(0), judged, np.empty(0)
    for each, keep in _SHORT_LISTS:
        if len(judged) > keep and len(judged) * len(points) > _ALL_PAIRS:
            ratio = judge(judged, [members[spread(len(members), each)] for members in classes])[0]
            judged = np.sort(judged[largest(ratio, keep)])
    ratio, rival, share = judge(judged, classes)
    listed = (ratio > 1) & (share >= 0.5)
    return judged[listed], ratio[listed], rival[listed], share[listed]


def _compare(near: np.ndarray, own: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the ratio, rival and share, from the distances (n, classes, 11) to each class.

    The distance to a class is the mean over its five nearest members, or over all if it has fewer,
    with the point's error added in quadrature: a poor curve is no evidence against its label.
    """
    stars = np.arange(len(near))
    near[stars, own, :-1] = near[stars, own, 1:]  # a star is not its own neighbour
    near = near[..., :VOTERS]
    found = np.isfinite(near[..., :NEIGHBOURS])
    means = near[..., :NEIGHBOURS].sum(axis=2, where=found) / found.sum(axis=2)
    distances = np.hypot(means, np.maximum(errors, 1e-3)[:, None])
    home = distances[stars, own]
    distances[stars, own] = np.inf
    rival = distances.argmin(axis=1)
    nearest = np.sort(near.reshape(len(near), -1), axis=1)[:, :VOTERS]
    voters = np.isfinite(nearest)
    radius = nearest.max(axis=1, where=voters, initial=0, keepdims=True)
    share = (near[stars, rival] <= radius).sum(axis=1) / voters.sum(axis=1)
    return home / distances[stars, rival], rival, share


def _batches(positions: np.ndarray, size: int) -> list[np.ndarray]:
    return [positions[start : start + size] for start in range(0, len(positions), size)]


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the `count` largest values, the largest first and ties in order."""
    count = min(count, len(values))
    if count == 0:
        return np.empty(0, np.intp)
    leaders = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return leaders[np.argsort(-values[leaders], kind="stable")[:count]]
