"""Tables of the Explore page as files."""

from typing import Any

import pandas as pd

from varstar_dash.formats.table_export import Export
from varstar_dash.web.pages.explore.view import View
from varstar_dash.web.selection import fitted


def exported(view: View, frame: pd.DataFrame, what: str, **more: Any) -> Export:
    """Return `frame` for a file whose header has the fit's parameters and `more`."""
    result = fitted(view)
    given = {name: value for name, value in {"within": view.within, **more}.items() if value}
    collection, stem = result.sample.collection, f"{view.collection}-{what}"
    return Export.of(
        frame,
        result.parameters() | given,
        collection.manifest,
        stem=stem,
        units=collection.columns.units,
    )
