"""The baseline for the page: Dash, scikit-learn and `Scattergl`, used plainly and well.

Run as `python -m benchmarks.plain_app COLLECTION PORT`.
"""

import sys

import numpy as np
import plotly.graph_objects as go
from dash import Dash, Input, Output, Patch, State, dcc, html
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FastICA

import varstar_dash as vd
from varstar_dash.science.folding import fold

collection = vd.open_collection(sys.argv[1])
sample = collection.select(galaxies=["LMC"])
sample = sample.subset(range(0, len(sample), max(len(sample) // 71_025, 1)))  # all it can draw
stars, curves = sample.stars, np.array(sample.curves())
CLASSES = list(stars["class"].unique())
GRAPHS = ["components", "luminosity", "colour"]

app = Dash()
app.layout = html.Div(
    [
        dcc.Checklist(CLASSES, CLASSES, id="classes", inline=True),
        dcc.Input(id="seed", value=0, type="number"),
        *(
            dcc.Graph(id=name, style={"width": 430, "height": 340, "display": "inline-block"})
            for name in [*GRAPHS, "curve"]
        ),
    ]
)


@app.callback(
    [Output(name, "figure") for name in GRAPHS], Input("classes", "value"), Input("seed", "value")
)
def refit(classes, seed):
    chosen = stars["class"].isin(classes).to_numpy()
    scores = PCA(5, svd_solver="covariance_eigh").fit_transform(curves[chosen])
    sources = FastICA(random_state=seed).fit_transform(scores)
    KMeans(4, n_init=10, random_state=seed).fit(sources)
    table = stars[chosen].assign(ic1=sources[:, 0], log_period=lambda t: np.log10(t.period))
    table = table.assign(colour=table.v_mag - table.i_mag)
    return [
        go.Figure(
            [
                go.Scattergl(
                    x=group[x].to_numpy("f4"),
                    y=group[y].to_numpy("f4"),
                    customdata=group.index.to_numpy("i4"),
                    mode="markers",
                    marker_size=3,
                )
                for _, group in table.groupby("class", observed=True)
            ],
            {"showlegend": False, "margin": dict.fromkeys("lrtb", 30), "dragmode": "lasso"},
        )
        for x, y in (("log_period", "ic1"), ("log_period", "i_mag"), ("colour", "i_mag"))
    ]


@app.callback(
    Output("curve", "figure"), Input("luminosity", "clickData"), prevent_initial_call=True
)
def curve(click):
    row = click["points"][0]["customdata"]
    points = collection.photometry(row)["I"]
    phase = fold(points.time, stars.period[row], stars.epoch[row])
    trace = go.Scatter(
        x=np.r_[phase, phase + 1],
        y=np.tile(points.mag, 2),
        error_y={"array": np.tile(points.err, 2), "width": 0},
        mode="markers",
    )
    return go.Figure(trace, {"yaxis_autorange": "reversed"})


@app.callback(
    [Output(name, "figure", allow_duplicate=True) for name in ("components", "colour")],
    Input("luminosity", "selectedData"),
    State("classes", "value"),
    prevent_initial_call=True,
)
def light(selection, classes):
    chosen = [[] for _ in classes]
    for point in (selection or {}).get("points", []):
        chosen[point["curveNumber"]].append(point["pointNumber"])
    patch = Patch()
    for trace, points in enumerate(chosen):
        patch["data"][trace]["selectedpoints"] = points if selection else None
    return patch, patch


if __name__ == "__main__":
    app.run(port=int(sys.argv[2]))
