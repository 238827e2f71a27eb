"""The Python that gives the numbers on the page."""

from varstar_dash.analysis.cepheids.luminosity import parse_moduli
from varstar_dash.web.pages.explore.comparison import comparison_lines
from varstar_dash.web.pages.explore.diagnostics import agreements
from varstar_dash.web.pages.explore.planes import column_of
from varstar_dash.web.pages.explore.stars import RANKED, RANKINGS
from varstar_dash.web.pages.explore.view import View
from varstar_dash.web.parts.downloads import arguments, opening_lines
from varstar_dash.web.selection import fit_lines, fitted, lasso_lines


def snippet(view: View) -> str:
    lines = opening_lines(view.collection)
    if view.lasso:
        lines += lasso_lines(view.lasso, "lasso")
    lines += [*fit_lines(view), "print(result.eigenvalues, result.explained, sep='\\n')"]
    scores = {"groups": "result.ari", "classes": "result.ari_classes"}
    lines += [f"print('ARI with the {name}', {scores[name]})" for name in agreements(fitted(view))]
    stars = "sample & lasso" if view.lasso else "sample"
    if view.tab == "diagnostics":
        lines += ["print(result.crosstab)", "print(result.distortion())"]
    elif view.tab == "compare":
        lines += comparison_lines(view)
    elif view.tab == "relations":
        options = arguments(moduli=_moduli(view.moduli), all_classes=view.all_classes or None)
        call = ", ".join(
            filter(
                None,
                [
                    "sample",
                    repr(column_of(view, fitted(view).sample.collection.columns, "band")),
                    options,
                ],
            )
        )
        lines += [f"relations = vd.period_luminosity({call})", "print(relations.table)"]
    elif view.ranking in RANKINGS:
        lines.append(f"print(vd.{RANKINGS[view.ranking].__name__}({stars}, {RANKED}))")
    else:
        lines.append(
            f"print(result.table.loc[({stars}).rows])" if view.lasso else "print(result.table)"
        )
    if view.star:
        lines += ["", f"star = vd.open_star(collection, {view.star!r})", "print(star.values)"]
    return "\n".join(lines) + "\n"


def _moduli(text: str) -> dict[str, float] | None:
    return dict(parse_moduli(text)) or None
