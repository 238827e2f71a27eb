"""The other waits of an analysis, on all the stars of the paper-scale demo.

Run as a script, it counts the misfits that screening finds, against comparing every pair.
"""

import io
from collections.abc import Iterator
from unittest import mock

import varstar_dash as vd
from benchmarks.harness import Row, collection, median_times
from varstar_dash.analysis.discovery import misfits, nearest, oddest
from varstar_dash.formats.table_export import FORMATS, Export
from varstar_dash.science.similarity import oddness


def rows() -> Iterator[Row]:
    sample = collection("paper").select()
    result = vd.analyse(sample)
    waits = {
        "Refit with the groups recipe": lambda: vd.analyse(sample, recipe="groups"),
        "Mean curves of the clusters": result.cluster_curves,
        "Nearest shapes": lambda: nearest(sample, 0),
        "Oddest curves": lambda: oddest(sample, 120),
        "Misfits": lambda: misfits(sample, 120),
    }
    table = Export(result.table, {}, (), simulated=True)
    for format in FORMATS:
        waits[f"Table as {format.upper()}"] = lambda kind=format: table.write(io.BytesIO(), kind)
    for name, wait in waits.items():
        yield Row(f"{name}, {len(sample):,} stars", *median_times(wait, repeats=3))


if __name__ == "__main__":
    everyone = collection("paper").select()
    screened = misfits(everyone, 120)
    with mock.patch.object(oddness, "_SHORT_LISTS", ()):
        exhaustive = misfits(everyone, 120)
    print(f"{exhaustive.index.isin(screened.index).sum()} of the {len(exhaustive)} strongest found")
