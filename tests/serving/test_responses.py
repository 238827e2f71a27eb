import gzip
import re

from flask import request

from varstar_dash.web.http.responses import _compress_once

GZIP = {"Accept-Encoding": "gzip, br"}


def test_the_page_may_not_reach_another_host(make_server):
    response = make_server().test_client().get("/")
    policy = dict(
        part.split(" ", 1) for part in response.headers["Content-Security-Policy"].split("; ")
    )
    assert policy["default-src"] == "'self' data: blob:"
    assert "'unsafe-inline'" not in policy["script-src"]
    assert not re.search(r"http|\*", " ".join(policy.values()))
    assert response.headers["Cache-Control"] == "no-store"


def test_a_bundle_is_compressed_once_and_kept_by_the_browser(make_server):
    client = make_server().test_client()
    address = re.search(r'src="([^"]*dash_renderer[^"]*)"', client.get("/").text)[1]
    plain = client.get(address).data
    assert gzip.decompress(client.get(address, headers=GZIP).data) == plain
    compressions = _compress_once.cache_info().misses
    response = client.get(address, headers=GZIP)
    assert _compress_once.cache_info().misses == compressions
    assert len(response.data) < len(plain) / 2
    assert response.cache_control.immutable
    assert "Accept-Encoding" in response.vary


def test_replies_are_compressed_except_large_ones_on_loopback(make_server):
    server = make_server(no_token=True)
    server.add_url_rule("/reply/<int:size>", "reply", lambda size: {"bdata": "A" * size})
    client = server.test_client()
    proxied = {**GZIP, "X-Forwarded-For": "192.0.2.7"}
    assert client.get("/reply/5000", headers=GZIP).content_encoding == "gzip"
    assert client.get("/reply/500000", headers=GZIP).content_encoding is None
    assert client.get("/reply/500000", headers=proxied).content_encoding == "gzip"
    assert client.get("/reply/5000").content_encoding is None


def test_a_50_mb_file_is_taken_and_an_oversize_request_gets_a_sentence(make_server):
    server = make_server()
    server.add_url_rule("/size", "size", lambda: str(len(request.data)), methods=["POST"])
    client = server.test_client()
    assert client.post("/size", data=bytes(70_000_000)).text == "70000000"
    huge = {"CONTENT_LENGTH": "200000000"}
    response = client.post("/_dash-update-component", json={}, environ_overrides=huge)
    assert response.status_code == 413
    assert "100 MB" in response.text


def test_the_root_leads_to_the_prefix(make_server):
    client = make_server(url_prefix="/varstar/").test_client()
    for path in "/", "/varstar":
        assert client.get(path, follow_redirects=True).request.path == "/varstar/"
