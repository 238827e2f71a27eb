"""The columns of a collection, as a table."""

import pandas as pd

from varstar_dash.store.collection import Collection


def column_table(collection: Collection) -> pd.DataFrame:
    """Return a row for each column that some star has: how many do, and where it came from.

    `stars` is missing for a column that follows the fit. `problem` says why an added column cannot
    be used, as after a --replace that took away what it was made from.
    """
    columns, rows = collection.columns, []
    names = [name for name, column in columns.items() if column.offered or column.place]
    for name in dict.fromkeys([*names, *columns.broken]):
        problem = columns.broken.get(name, "")
        column = columns.added[name].column if problem else columns[name]
        known = None if problem or columns.follows_fit(name) else columns.read(name).notna().sum()
        if known != 0 or name in columns.added:
            added = name in columns.added
            rows.append({**column.as_dict(), "stars": known, "added": added, "problem": problem})
    return pd.DataFrame(rows).astype({"stars": "Int64"})
