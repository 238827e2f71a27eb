"""How closely the fast analysis matches scikit-learn: `python -m benchmarks.agreement`."""

import numpy as np

import varstar_dash as vd
from benchmarks.harness import collection
from tests.reference.shapes import errors_against_scikit_learn, random_selection


def main() -> None:
    for name in ("ogle", "paper"):
        stars = collection(name)
        trials = [errors_against_scikit_learn(*random_selection(stars, s), s) for s in range(20)]
        eigenvalues, scores, inertia = np.transpose(trials)
        print(
            f"{name}, 20 selections: eigenvalues within {eigenvalues.max():.1e}, scores within "
            f"{scores.max():.1e}; inertia {np.median(inertia) - 1:+.3%} at the median, "
            f"from {inertia.min() - 1:+.2%} to {inertia.max() - 1:+.2%}"
        )
        for classes in [*([each] for each in stars.stars["class"].unique()), None]:
            result = vd.analyse(stars.select(classes=classes))
            shares = " ".join(f"{share:.2%}" for share in result.explained[:3])
            print(f"  {classes or 'all'}: {result!r}, PC1–3 {shares}, converged {result.converged}")


if __name__ == "__main__":
    main()
