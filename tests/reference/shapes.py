"""Slow, obvious versions of the analysis of shapes and of the searches."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import varstar_dash as vd


def random_selection(collection, seed):
    """Some classes, perhaps a period range, perhaps a part of those; and a curve method."""
    random = np.random.default_rng(seed)
    while True:
        names = collection.stars["class"].unique().astype(str)
        sample = collection.select(classes=names[random.random(len(names)) < 0.5])
        if len(sample) >= 100 and random.random() < 0.5:
            period = sample.column("period")
            low, high = period.quantile([random.uniform(0, 0.4), random.uniform(0.6, 1)])
            sample = sample.subset(period.between(low, high))
        sample = sample.subset(random.random(len(sample)) < random.choice([0.4, 0.8, 1, 1]))
        if len(sample) >= 50:
            return sample, ("linear", "linear", "smooth")[seed % 3]


def errors_against_scikit_learn(sample, method, seed):
    """Return the largest relative errors of eigenvalues and scores, and the ratio of inertias."""
    result = vd.analyse(sample, method=method, seed=seed)
    peer = PCA(10, svd_solver="covariance_eigh")
    scores = peer.fit_transform(sample.curves(method).astype(np.float64))[:, : result.components]
    # ICs are a rotation of these, which K-means cannot tell.
    white = scores / scores.std(axis=0, ddof=1)
    return (
        np.abs(result.eigenvalues / peer.explained_variance_ - 1).max(),
        ((result.pcs - scores).std(axis=0) / scores.std(axis=0)).max(),
        result.inertia / KMeans(4, n_init=10, random_state=seed).fit(white).inertia_,
    )


def balanced_draw(groups, seed, most=300):
    """Return the positions of at most `most` stars of each group."""
    random = np.random.default_rng(seed)
    members = (np.flatnonzero(groups == name) for name in np.unique(groups))
    return np.sort(np.concatenate([random.permutation(rows)[:most] for rows in members]))


def aligned_curves(curves):
    """Curves less their mean and their harmonics above the sixteenth, rolled to their minimum."""
    spectra = np.fft.rfft(curves.astype(np.float64))
    spectra[:, 0] = spectra[:, 17:] = 0
    filtered = np.fft.irfft(spectra)
    spectra[:, 2:] = 0
    sinusoids = np.fft.irfft(spectra)
    pulsates = sinusoids.var(axis=1) > filtered.var(axis=1) / 2
    minima = np.where(pulsates, sinusoids.argmax(axis=1), curves.argmax(axis=1))
    return np.array([np.roll(curve, -at) for curve, at in zip(filtered, minima, strict=True)])


def isolation(points):
    """The mean distance from each point to its five nearest."""
    return np.sort(cdist(points, points), axis=1)[:, 1:6].mean(axis=1)


def strangers(points, classes, errors):
    """Map each point with neighbours of another class to (ratio, that class, its share)."""
    found = {}
    for star, distances in enumerate(cdist(points, points)):
        others = np.argsort(distances)[1:]
        away = {
            name: np.hypot(distances[others[classes[others] == name][:5]].mean(), errors[star])
            for name in np.unique(classes)
        }
        home = away.pop(classes[star])
        rival = min(away, key=away.get)
        share = np.mean(classes[others[:10]] == rival)
        if home > away[rival] and share >= 0.5:
            found[star] = home / away[rival], rival, share
    return found
