"""Run every `bench_*.py`, or those named: `make bench ARGS="refit dcpca"`."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    found = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*")
    )
    print("| Wait | varstar-dash | Baseline | Ratio | Target |\n|---|--:|--:|--:|---|")
    for name in sys.argv[1:] or found:
        for row in import_module(f"benchmarks.bench_{name}").rows():
            print(row, flush=True)
