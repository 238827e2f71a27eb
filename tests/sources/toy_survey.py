"""Eight made-up stars, as a catalogue and a long table."""

import numpy as np
import pandas as pd

PERIODS = {f"V {n} Cyg": round(0.43 + 0.731 * n, 6) for n in range(8)}
STARS = pd.DataFrame({"id": list(PERIODS), "period": list(PERIODS.values()), "epoch": 5000.0})


def points(star, band="I", count=80):
    rng = np.random.default_rng([list(PERIODS).index(star), ord(band)])
    time = np.sort(rng.uniform(5000, 5300, count)).round(5)
    angle = 2 * np.pi * (time - 5000) / PERIODS[star]
    mag = 15 + (band != "I") - 0.3 * np.cos(angle) + 0.1 * np.sin(2 * angle + 0.3)
    noisy = (mag + rng.normal(0, 0.01, count)).round(3)
    return pd.DataFrame({"id": star, "time": time, "mag": noisy, "err": 0.01, "band": band})


LONG = pd.concat([points(s, b, n) for s in PERIODS for b, n in (("I", 80), ("V", 20))])


def in_bands(*bands):
    """The first band is the best observed."""
    return pd.concat(points(s, b, 80 if b == bands[0] else 20) for s in PERIODS for b in bands)
