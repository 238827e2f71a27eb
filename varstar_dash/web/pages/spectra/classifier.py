"""The classifiers' scores, their confusion matrices and the spectra they get wrong."""

from typing import Any

import pandas as pd
from dash import Dash, Output, html

from varstar_dash.analysis.spectra.classification import (
    METHODS,
    RATES,
    SPLITS,
    Classification,
    classify,
)
from varstar_dash.web.jobs.polling import Job, poll
from varstar_dash.web.pages.spectra.fit import spectra_sample
from varstar_dash.web.pages.spectra.view import FIT, FORM, View
from varstar_dash.web.parts import controls
from varstar_dash.web.parts.downloads import table_menu
from varstar_dash.web.parts.panels import grid, panel, table
from varstar_dash.web.parts.progress import job_box, register_job

_MOST_LISTED = 200


def classifier_tab(view: View) -> html.Div:
    choice = controls.segments(
        FORM.bind(view, "classifier"),
        "Classifier",
        METHODS,
        help="Whose errors to show. The first two use three components, as in the paper. The "
        "tuned one uses the profiles of eight lines and four colours.",
        labelled=False,
    )
    saved = table_menu(FORM.id("errors"), "Errors", help="Download each spectrum's errors.")
    return html.Div(
        [
            job_box(FORM.id("test")),
            html.Div([html.Div(choice, className="push"), saved], className="toolbar"),
            html.Div(id=FORM.id("verdict"), className="stack waits"),
        ],
        className="stack",
    )


def classification_job(view: View) -> Job:
    return poll(classify, spectra_sample(view))


def register_classifier(app: Dash) -> None:
    register_job(
        app,
        FORM,
        FORM.id("test"),
        Output(FORM.id("verdict"), "children"),
        on=[*FIT, "tab", "classifier"],
        start=lambda view: classification_job(view) if view.tab == "classifier" else None,
        show=_verdict,
    )


def _verdict(view: View, tested: Classification) -> list[Any]:
    name, wrong = tested.target, tested.misclassified(view.classifier)
    scores = pd.DataFrame({"Method": list(METHODS.values())})
    for rate in RATES:
        scores[rate.title()] = [tested.quoted(method, rate) for method in METHODS]
    caption = (
        f"Mean and standard deviation over {SPLITS} half splits by object, each at its own optimum "
        f"ρ. Always answering “not {name}” scores {tested.baseline:.3f}."
    )
    counts = tested.scores.loc[view.classifier]
    confusion = pd.DataFrame(
        {
            "Label": [name, "Other"],
            f"Called {name}": counts[["found", "false_alarms"]].to_numpy(),
            "Called other": counts[["missed", "rejected"]].to_numpy(),
        }
    )
    matrix = table(confusion, dict.fromkeys(confusion.columns[1:], ".1f"))
    return [
        grid(
            panel(f"{name} or not", table(scores), html.P(caption, className="caption")),
            panel(
                f"Confusion matrix of {METHODS[view.classifier]}",
                matrix,
                html.P("Spectra in a test half, on average.", className="caption"),
            ),
        ),
        grid(
            _listed(f"{name} spectra that it misses", wrong[wrong["target"]]),
            _listed(f"Others that it calls {name}", wrong[~wrong["target"]]),
        ),
    ]


def _listed(title: str, wrong: pd.DataFrame) -> html.Div:
    rows = [
        html.Button(
            [
                html.Span(row["object"]),
                html.Span(
                    row["subclass"] if row["target"] else f"{row['class']} {row['subclass']}"
                ),
                html.Span(f"{row['wrong']} of {row['tested']}"),
            ],
            title=f"{row['id']}: wrong in {row['wrong']} of its {row['tested']} tests.",
            **controls.sets({"star": row["id"]}),
        )
        for row in wrong.head(_MOST_LISTED).to_dict("records")
    ]
    words = f"{len(wrong):,} at least once, {(wrong['rate'] == 1).sum():,} every time."
    if len(wrong) > _MOST_LISTED:
        words += f" The worst {_MOST_LISTED} are listed; the download has all."
    return panel(title, html.P(words, className="caption"), html.Div(rows, className="misses"))
