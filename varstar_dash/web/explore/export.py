"""Tables of the Explore page as files."""

from typing import Any

import pandas as pd

from varstar_dash.formats.table_export import table_bytes
from varstar_dash.web.explore.fit import fitted
from varstar_dash.web.explore.view import View


def table_file(
    view: View, frame: pd.DataFrame, kind: str, what: str, **more: Any
) -> tuple[str, bytes]:
    """Return a file's stem and bytes. Its header has the fit's parameters and `more`."""
    result = fitted(view)
    manifest = result.sample.collection.manifest
    given = {name: value for name, value in {"within": view.within, **more}.items() if value}
    content = table_bytes(
        frame,
        kind,
        parameters=result.parameters() | given,
        citations=manifest.citations,
        simulated=manifest.simulated,
    )
    return f"{view.collection}-{what}", content
