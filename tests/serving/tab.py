"""The Explore page without a browser: it sends the callbacks that Dash's renderer would."""

import time
from concurrent.futures import ThreadPoolExecutor

import orjson
import requests

_CONNECTIONS = 6
_PAUSES = (0.1, 1, 3, None)  # as in assets/connection.js


class Tab:
    """`values` holds each component's properties. `repeats` counts requests sent a second time."""

    def __init__(self, url):
        self.url = url
        self.repeats = self.requests = 0
        self.values = {}
        self._session = requests.Session()
        self._session.trust_env = False
        dependencies = self._session.get(f"{url}_dash-dependencies").json()
        self._callbacks = [entry for entry in dependencies if not entry["clientside_function"]]
        self._absorb(self._session.get(f"{url}_dash-layout").json())
        self.values["webgl"]["data"] = True

    def open(self, query=""):
        self._change({("route", "data"): {"path": "", "query": query}})
        self._fire(
            entry
            for entry in self._callbacks
            if not entry["prevent_initial_call"] and "page.children" not in entry["output"]
        )
        return self

    def set(self, **fields):
        self._change({(f"explore-{name}", "value"): value for name, value in fields.items()})

    def text(self, id):
        return _text(self.values[id].get("children"))

    def _change(self, changes):
        for (id, prop), value in changes.items():
            self.values[id][prop] = value
        self._fire(
            entry
            for entry in self._callbacks
            if any((str(item["id"]), item["property"]) in changes for item in entry["inputs"])
        )

    def _fire(self, callbacks):
        present = [
            entry
            for entry in callbacks
            if all(str(item["id"]) in self.values for item in entry["inputs"] + entry["state"])
        ]
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            answers = list(pool.map(self._call, present))
        self.requests += len(answers)
        for answer in answers:
            assert "sideUpdate" not in answer, answer["sideUpdate"]  # how the page hears of a fault
            for id, props in answer.get("response", {}).items():
                self.values.setdefault(id, {}).update(props)
                self._absorb(props.get("children"))

    def _call(self, entry):
        names = entry["output"].strip(".").split("...")
        outputs = [dict(zip(("id", "property"), name.split(".", 1), strict=True)) for name in names]
        body = {
            "output": entry["output"],
            "outputs": outputs if entry["output"].startswith("..") else outputs[0],
            "changedPropIds": [],
            **{
                side: [
                    {**item, "value": self.values[item["id"]].get(item["property"])}
                    for item in entry[side]
                ]
                for side in ("inputs", "state")
            },
        }
        response = self._post(body)
        assert response.ok, f"{entry['output']}: status {response.status_code}"
        return orjson.loads(response.content or b"{}")

    def _post(self, body):
        for pause in _PAUSES:
            try:
                return self._session.post(f"{self.url}_dash-update-component", json=body)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                if pause is None:
                    raise
                self.repeats += 1
                time.sleep(pause)
        return None

    def _absorb(self, node):
        if isinstance(node, list):
            for child in node:
                self._absorb(child)
        elif isinstance(node, dict) and "props" in node:
            if "id" in node["props"]:
                self.values[str(node["props"]["id"])] = node["props"]
            self._absorb(node["props"].get("children"))


def _text(node):
    if isinstance(node, list):
        return "".join(map(_text, node))
    return _text(node["props"].get("children")) if isinstance(node, dict) else str(node or "")
