"""How well each recipe recovers the four groups: `python -m benchmarks.groups`."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import adjusted_rand_score

import varstar_dash as vd
from benchmarks.harness import collection
from tests.reference.shapes import balanced_draw
from varstar_dash.analysis.shapes.groups import WIDTHS, find_groups, group_plane
from varstar_dash.classes import GROUPS
from varstar_dash.science.clusters.kmeans import kmeans
from varstar_dash.science.photometry import Photometry
from varstar_dash.science.shape import fit_shape
from varstar_dash.science.similarity.signature import fundamental_share

RECIPES = {
    "The paper's, linear": {"method": "linear"},
    "The paper's, smooth": {},
    "The paper's, smooth, with log P": {"method": "smooth", "features": ["log_period"]},
    "The paper's, smooth, with log P and amplitude": {
        "method": "smooth",
        "features": ["log_period", "amplitude"],
    },
    "Groups": {"recipe": "groups"},
}


def levelled_curves(sample, points: int = 200, noise: float = 0.2) -> np.ndarray:
    """Refit each star without its epoch, from as few points and as much noise as every other."""
    random, curves = np.random.default_rng(0), []
    for star in sample.stars.itertuples():
        raw = next(iter(sample.collection.photometry(star.Index).values()))
        keep = random.permutation(len(raw))[:points]
        added = star.amplitude * np.sqrt(max(noise**2 - star.noise**2, 0))
        mag = raw.mag[keep] + random.normal(0, added, len(keep))
        curves.append(fit_shape(Photometry(raw.time[keep], mag, None), star.period).smooth)
    return np.array(curves)


def main() -> None:
    real = collection("ogle").select()
    groups = real.column("class").astype(str).map(GROUPS).to_numpy(str)

    def report(name: str, labels: Callable[[np.ndarray], np.ndarray]) -> None:
        draws = [*(balanced_draw(groups, seed) for seed in range(10)), np.arange(len(real))]
        *balanced, whole = (adjusted_rand_score(groups[rows], labels(rows)) for rows in draws)
        spread = f"{min(balanced):.2f}–{max(balanced):.2f}"
        print(f"| {name} | {np.mean(balanced):.2f} ({spread}) | {whole:.2f} |", flush=True)

    print(f"| Recipe | At most 300 a group | All {len(real):,} |\n|---|--:|--:|")
    for name, options in RECIPES.items():
        report(name, lambda rows, options=options: vd.analyse(real.subset(rows), **options).labels)
    plane = group_plane(real)
    report("K-means on log P alone", lambda rows: kmeans(plane[rows, :1], 4, seed=0).labels)
    levelled = np.column_stack([plane[:, 0], fundamental_share(levelled_curves(real)) / WIDTHS[1]])
    report("Groups, noise levelled", lambda rows: find_groups(levelled[rows], 4).labels)
    for factors in [(a, b) for a in (0.75, 1, 1.33) for b in (0.75, 1, 1.33) if (a, b) != (1, 1)]:
        widths = ", ".join(f"{width:.2f}" for width in np.multiply(WIDTHS, factors))
        report(
            f"Groups, widths {widths}",
            lambda rows, f=factors: find_groups(plane[rows] / f, 4).labels,
        )

    print("\n| Simulated | The paper's, linear | Groups |\n|---|--:|--:|")
    for galaxy in ("LMC", "SMC", "MW"):
        sample = collection("paper").select(galaxies=[galaxy])
        paper, ours = (
            vd.analyse(sample, method="linear", recipe=recipe).ari for recipe in ("paper", "groups")
        )
        print(f"| {galaxy}, {len(sample):,} stars | {paper:.2f} | {ours:.2f} |")


if __name__ == "__main__":
    main()
