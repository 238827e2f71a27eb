import os
import threading

import pytest
import requests
from werkzeug.serving import make_server as serving_wsgi

from varstar_dash.errors import VarstarError
from varstar_dash.web.settings import Settings

TOKEN = "correct-horse"
REMOTE = {"REMOTE_ADDR": "192.0.2.7"}


def test_every_route_but_the_health_check_needs_the_token(make_server):
    server = make_server(token=TOKEN, url_prefix="/varstar/")
    client = server.test_client()
    for rule in server.url_map.iter_rules():
        for method in rule.methods:
            status = client.open(rule.rule, method=method).status_code
            assert status == (200 if rule.rule.endswith("/healthz") else 401), rule
    assert client.get("/varstar/assets/healthz").status_code == 401


def test_the_token_becomes_a_cookie_and_leaves_the_address(make_server):
    client = make_server(token=TOKEN, url_prefix="/varstar/").test_client()
    response = client.get(f"/varstar/spectra?k=3&token={TOKEN}")
    assert response.location == "/varstar/spectra?k=3"
    cookie = response.headers["Set-Cookie"]
    assert TOKEN not in cookie
    assert all(part in cookie for part in ["HttpOnly", "SameSite=Lax", "Path=/varstar/"])
    assert client.get("/varstar/_dash-layout", environ_base=REMOTE).status_code == 200


def test_a_shared_link_survives_signing_in(make_server):
    client = make_server(token=TOKEN).test_client()
    page = client.get("/spectra?k=3", headers={"Accept": "text/html"})
    assert 'action="/spectra?k=3"' in page.text
    assert "not this server's" in client.post("/spectra?k=3", data={"token": "é"}).text
    assert client.post("/spectra?k=3", data={"token": f"{TOKEN} "}).location == "/spectra?k=3"
    assert client.get("/spectra?k=3").status_code == 200


def test_a_script_sends_the_token_in_a_header(make_server):
    client = make_server(token=TOKEN).test_client()
    for value, status in {f"Bearer {TOKEN}": 200, f"token {TOKEN}": 200, "Bearer ": 401}.items():
        assert client.get("/", headers={"Authorization": value}).status_code == status


def test_signing_in_never_leads_to_another_site(make_server):
    client = make_server(token=TOKEN).test_client()
    for path in ["//example.org/", "/\\example.org/"]:
        location = client.get(f"/?token={TOKEN}", environ_overrides={"PATH_INFO": path}).location
        assert location[0] == "/"
        assert location[1] not in "/\\"


def test_without_a_token_only_this_machine_is_served(make_server):
    client = make_server().test_client()
    assert client.get("/").status_code == 200
    assert client.get("/", environ_base=REMOTE).status_code == 403
    assert client.get("/", headers={"X-Forwarded-For": "127.0.0.1, 192.0.2.7"}).status_code == 403
    assert make_server(allowed_hosts=("example.org",)).test_client().get("/").status_code == 403
    assert make_server(no_token=True).test_client().get("/", environ_base=REMOTE).status_code == 200


@pytest.mark.parametrize(("account", "status"), [(0, 200), (1, 403)], ids=["own", "another's"])
def test_without_a_token_only_the_servers_account_is_served(
    make_server, monkeypatch, account, status
):
    with serving_wsgi("127.0.0.1", 0, make_server()) as listener:
        monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + account)
        threading.Thread(target=listener.handle_request).start()
        address = f"http://127.0.0.1:{listener.port}/"
        assert requests.get(address, headers={"Connection": "close"}).status_code == status


def test_without_a_token_a_connection_of_unknown_owner_is_refused(make_server):
    unix_socket = {"SERVER_SOFTWARE": "gunicorn", "REMOTE_ADDR": ""}
    assert make_server().test_client().get("/", environ_base=unix_socket).status_code == 403


def test_host_names_are_checked(make_server):
    client = make_server(no_token=True, allowed_hosts=("stars.example.org",)).test_client()
    for host in ["localhost:8050", "127.0.0.1", "[::1]:80", "192.0.2.7:1", "Stars.Example.org"]:
        assert client.get("/", headers={"Host": host}).status_code == 200, host
    for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org:80", "a b"]:
        response = client.get("/", headers={"Host": host})
        assert response.status_code == 400, host
        assert "VARSTAR_ALLOWED_HOSTS" in response.text


def test_another_site_may_link_but_not_post(make_server):
    client = make_server().test_client()
    headers = {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=headers).status_code == 200
    assert client.post("/_dash-update-component", json={}, headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKEN", "short"),
        ("NO_TOKEN", "perhaps"),
        ("CACHE_MB", "2GB"),
        ("CACHE_MB", "0"),
        ("ALLOWED_HOSTS", "https://stars.example.org"),
        ("ALLOWED_HOSTS", "*"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"VARSTAR_{name}", value)
    with pytest.raises(VarstarError, match=f"VARSTAR_{name}"):
        Settings.from_environment()


def test_settings_are_read_as_people_type_them(monkeypatch):
    typed = {"URL_PREFIX": "varstar", "NO_TOKEN": "False", "ALLOWED_HOSTS": "A.org, b.org"}
    for name, value in typed.items():
        monkeypatch.setenv(f"VARSTAR_{name}", value)
    settings = Settings.from_environment()
    assert settings.url_prefix == "/varstar/"
    assert settings.no_token is False
    assert settings.allowed_hosts == ("a.org", "b.org")
