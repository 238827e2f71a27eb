"""A star's catalogue values and measurements, as the inspector lists them."""

import math
from typing import Any
from urllib.parse import urlencode

import numpy as np
from dash import html

from varstar_dash.analysis.shapes.analysis import Analysis
from varstar_dash.analysis.star import Star
from varstar_dash.classes import CLASS_NAMES, UNKNOWN
from varstar_dash.web.parts.panels import facts


def star_facts(star: Star, result: Analysis | None) -> html.Dl:
    values = star.values

    def joined(*names: str) -> str:
        present = [values[name] for name in names if values[name] != UNKNOWN]
        return " · ".join(dict.fromkeys(present)) or UNKNOWN

    def measured(name: str, digits: int = 3) -> str:
        error = values.get(f"{name}_err", math.nan)
        if math.isnan(values[name]):
            return "–"
        return f"{values[name]:.{digits}f}" + (
            "" if math.isnan(error) else f" ± {error:.{digits}f}"
        )

    rejected = int(star.shape.rejected.sum())
    pairs: dict[str, Any] = {
        "Class": html.Span(joined("class", "subtype"), title=CLASS_NAMES.get(values["class"])),
        "Galaxy": joined("galaxy", "field", "survey"),
        "Period": f"{values['period']} d",
        "Epoch": f"{values['epoch']:.5f}",
        "I, V": f"{measured('i_mag')}, {measured('v_mag')} mag",
        "Amplitude": f"{measured('amplitude')} mag",
        "R₂₁, φ₂₁": f"{measured('r21')}, {measured('phi21')}",
        "R₃₁, φ₃₁": f"{measured('r31')}, {measured('phi31')}",
        "Points": f"{values['points']:,}"
        + f" in {star.band}" * (star.band != UNKNOWN)
        + f", {rejected} rejected" * bool(rejected),
    }
    if result is not None:
        pairs |= _in_fit(star, result)
    if not math.isnan(values["ra"]):
        pairs["RA, Dec"] = f"{values['ra']:.5f}°, {values['dec']:+.5f}°"
    if not star.collection.simulated:
        pairs["Look up"] = _links(values)
    return facts(pairs)


def _in_fit(star: Star, result: Analysis) -> dict[str, str]:
    at = result.sample.position(star.row)
    if at is None:
        return {"Cluster": "None: this star is not among those fitted."}

    def first(scores: np.ndarray) -> str:
        return ", ".join(f"{score:.2f}" for score in scores[at, :4])

    count = min(result.components, 4)
    cluster = {"Cluster": result.cluster_names[result.labels[at]]}
    return {
        **(cluster if result.options.clusters > 1 else {}),
        f"PC 1–{count}": first(result.pcs),
        f"IC 1–{count}": first(result.ics),
    }


def _links(values: dict[str, Any]) -> list[Any]:
    simbad, vsx = "https://simbad.cds.unistra.fr/simbad/", "https://vsx.aavso.org/index.php?"
    if math.isnan(values["ra"]):
        simbad += "sim-id?" + urlencode({"Ident": values["id"]})
        vsx += urlencode({"view": "results.get", "ident": values["id"]})
    else:
        position = f"{values['ra']:.5f} {values['dec']:+.5f}"
        simbad += "sim-coo?" + urlencode({"Coord": position, "Radius": 5, "Radius.unit": "arcsec"})
        cone = {"coords": position, "format": "d", "size": 5, "unit": 3}
        vsx += urlencode({"view": "results.get", **cone})
    outside: dict[str, Any] = {"target": "_blank", "rel": "noopener noreferrer"}
    return [html.A("SIMBAD", href=simbad, **outside), " · ", html.A("VSX", href=vsx, **outside)]
