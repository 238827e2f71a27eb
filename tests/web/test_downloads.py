import io

import pandas as pd
import pytest

from varstar_dash.web.app.server import create_server


@pytest.fixture(scope="module")
def client(demo):
    server = create_server()
    yield server.test_client()
    server.extensions["varstar.jobs"].close()


def saved(client, menu, format, **fields):
    """Send what a click in a save menu sends, and follow the address that comes back."""
    callbacks = client.get("/_dash-dependencies").json
    (callback,) = (one for one in callbacks if one["output"] == f"..{menu}-saved.data..")
    values = {"collection": "demo", **fields}
    body = {
        "output": callback["output"],
        "outputs": [{"id": f"{menu}-saved", "property": "data"}],
        "inputs": [{**callback["inputs"][0], "value": {"format": format}}],
        "state": [
            {**one, "value": values.get(one["id"].split("-")[-1])} for one in callback["state"]
        ],
        "changedPropIds": [],
    }
    answer = client.post("/_dash-update-component", json=body).json
    with client.get(answer["response"][f"{menu}-saved"]["data"]["answer"]["address"]) as response:
        return response.data


@pytest.mark.parametrize("menu", ["explore-scores", "explore-list", "explore-residuals"])
def test_a_table_has_every_star_and_says_that_it_is_simulated(client, demo, menu):
    table = pd.read_csv(io.BytesIO(saved(client, menu, "csv", classes=["T2"])))
    assert list(table["id"]) == list(demo.select(classes=["T2"]).column("id"))
    assert table["simulated"].all()


def test_a_header_names_the_data(client, demo):
    assert demo.key.encode() in saved(client, "data-left-out-table", "ecsv")


def test_a_figure_comes_the_same_way(client):
    assert saved(client, "explore-plot1", "pdf", classes=["T2"]).startswith(b"%PDF")
