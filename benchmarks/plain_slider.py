"""The baseline for the ρ slider: a server callback that returns the figure from a ready path.

Run as `python -m benchmarks.plain_slider PORT`.
"""

import sys

import numpy as np
import plotly.graph_objects as go
from dash import Dash, Input, Output, dcc, html
from plotly.subplots import make_subplots

import varstar_dash as vd
from varstar_dash.web.pages.spectra.figures import line_markers

fit = vd.sparse(vd.open_collection("sdss"))
wavelength = fit.wavelength.astype(np.float32)
layout = (
    make_subplots(3, shared_xaxes=True)
    .update_layout(template="none", showlegend=False, **line_markers(fit.wavelength))
    .to_dict()["layout"]
)

app = Dash()
app.layout = html.Div(
    [
        dcc.Slider(0, 100, 1, value=0, marks=None, updatemode="drag", id="rho"),
        dcc.Graph(id="eigenspectra", style={"width": 700, "height": 350}),
    ]
)


@app.callback(Output("eigenspectra", "figure"), Input("rho", "value"))
def redraw(step):
    traces = [
        go.Scatter(x=wavelength, y=vector.astype(np.float32), xaxis=f"x{row}", yaxis=f"y{row}")
        for vectors in (fit.pca, fit.components([step] * 3))
        for row, vector in enumerate(vectors, 1)
    ]
    return {"data": [trace.to_plotly_json() for trace in traces], "layout": layout}


if __name__ == "__main__":
    app.run(port=int(sys.argv[1]))
