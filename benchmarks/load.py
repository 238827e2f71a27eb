"""Twenty users on the paper-scale demo for two minutes, with the disk cache and with Redis.

`python -m benchmarks.load` runs it on loopback. Halfway through, a worker is killed.
"""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from benchmarks.harness import collection
from tests.serving.crowd import crowd, wrong_views
from tests.serving.processes import redis_server

COLUMNS = (
    "Cache",
    "Requests",
    "Sent again",
    "Views checked",
    "Wrong",
    "Fits for the equal requests",
    "Refit, median / 95%",
    "Click, median / 95%",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collection", default="paper")
    parser.add_argument("--caches", nargs="+", choices=["disk", "redis"], default=["disk", "redis"])
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--thinking", type=float, default=3, help="mean pause between actions")
    options = vars(parser.parse_args())
    stars, caches = collection(options.pop("collection")), options.pop("caches")
    print(f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}")
    passed = True
    for cache in caches:
        with (
            tempfile.TemporaryDirectory() as folder,
            redis_server(folder) if cache == "redis" else nullcontext("") as url,
        ):
            outcome = crowd(stars, Path(folder), **options, VARSTAR_REDIS_URL=url)
        wrong = wrong_views(stars, outcome)
        counts = outcome.requests, outcome.repeats, len(outcome.seen), len(wrong)
        waits = (np.percentile(times, [50, 95]) for times in outcome.waits.values())
        cells = [cache, *(f"{count:,}" for count in (*counts, outcome.shared_fits))]
        cells += [f"{median:.2f} s / {slow:.2f} s" for median, slow in waits]
        print(f"| {' | '.join(cells)} |", flush=True)
        passed &= not wrong and outcome.shared_fits == 1
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
