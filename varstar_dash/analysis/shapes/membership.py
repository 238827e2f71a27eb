"""What is in each cluster, by the catalogue's labels. No fit ever sees these."""

import numpy as np
import pandas as pd

from varstar_dash.classes import CLASSES, GROUPS, UNKNOWN, in_order
from varstar_dash.science.clusters.agreement import adjusted_rand_index, contingency
from varstar_dash.store.sample import Sample


def class_codes(sample: Sample) -> tuple[np.ndarray, pd.Index]:
    """Return each star's class as a position in the collection's names, and those names."""
    classes = sample.collection.column("class").array
    return classes.codes[sample.rows], classes.categories


def class_by_cluster(sample: Sample, labels: np.ndarray) -> pd.DataFrame:
    """Count the stars of each class (rows) in each cluster (columns, from 1)."""
    codes, names = class_codes(sample)
    clusters = int(labels.max()) + 1
    table = pd.DataFrame(
        contingency(codes, labels, (len(names), clusters)),
        index=names.rename("class"),
        columns=pd.RangeIndex(1, clusters + 1, name="cluster"),
    )
    return table.loc[in_order(names[table.any(axis=1)], CLASSES)]


def agreement(crosstab: pd.DataFrame, *, groups: bool) -> float:
    """Return the ARI against the groups or the classes, over the stars whose class is known."""
    known = crosstab.drop(index=UNKNOWN, errors="ignore")
    if groups:
        known = known.groupby(lambda name: GROUPS.get(name, name)).sum()
    return adjusted_rand_index(known.to_numpy())


def cluster_names(sample: Sample, labels: np.ndarray, crosstab: pd.DataFrame) -> list[str]:
    """Name each cluster by its main classes, `2: FU 71%, RRab 24%`, or in one class by period."""
    if len(crosstab) == 1:
        medians = sample.column("period").groupby(labels).median()
        return [
            f"{label + 1}: median {float(f'{days:.3g}'):g} d" for label, days in medians.items()
        ]
    names = []
    for number, counts in crosstab.items():
        shares = (counts / counts.sum()).nlargest(2)
        shown = shares if shares.iloc[1] >= 0.1 else shares.iloc[:1]
        parts = [f"{name} {_percent(share)}" for name, share in shown.items()]
        names.append(f"{number}: {', '.join(parts)}")
    return names


def _percent(share: float) -> str:
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
