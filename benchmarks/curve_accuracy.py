"""The accuracy of smooth curves and Fourier parameters: `python -m benchmarks.curve_accuracy`."""

from benchmarks.harness import collection
from tests.science.curve_checks import (
    ECLIPSES,
    eclipse_depth,
    fourier_differences,
    outlier_shifts,
    withheld_ratio,
)
from tests.support import REAL_DATA

if __name__ == "__main__":
    ogle = collection("ogle")
    print(
        "| Class | Stars | Withheld RMS, smooth / linear | Moved by an outlier: median | Under 2% |"
    )
    print("|---|--:|--:|--:|--:|")
    for name in ogle.manifest.counts:
        sample = ogle.select(classes=[name])
        shifts = outlier_shifts(sample)
        print(
            f"| {name} | {len(sample):,} | {withheld_ratio(sample):.3f} "
            f"| {shifts.median():.2%} | {(shifts < 0.02).mean():.1%} |"
        )
    for profile in ECLIPSES:
        print(f"Depth of a {profile} eclipse, fitted / true: {eclipse_depth(profile):.3f}")
    differences = fourier_differences(ogle, REAL_DATA)
    print(f"Median difference from cepF.dat, {len(differences):,} stars:")
    print(differences.median().round(4).to_string())
