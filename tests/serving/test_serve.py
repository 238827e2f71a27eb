import os
import signal
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.serving.processes import has_ended, serving, wait_until
from tests.support import run_command
from varstar_dash.cli import serve
from varstar_dash.web.http.token import kept_token


def test_a_server_on_loopback_needs_a_token_which_outlasts_it(demo, tmp_path):
    variables = {"VARSTAR_CACHE_DIR": tmp_path, "VARSTAR_NO_TOKEN": 0}
    with serving("--workers", 1, **variables) as served:
        address, token = served.url.split("?token=")
        assert urlsplit(address).hostname == "127.0.0.1"
        assert len(token) >= 32
        assert requests.get(f"{address}healthz").status_code == 200
        assert requests.get(address).status_code == 401
        assert requests.get(served.url).status_code == 200
        family = psutil.Process(served.process.pid).children(recursive=True)
        served.process.send_signal(signal.SIGHUP)  # its terminal is closed
        assert served.process.wait(60) == 0
    wait_until(lambda: all(map(has_ended, family)))
    (kept,) = tmp_path.glob("*/tokens/*")
    assert kept.stat().st_mode & 0o777 == 0o600
    assert kept.read_text() == kept_token(tmp_path) == token


def test_each_home_has_its_own_token(tmp_path, monkeypatch):
    first = kept_token(tmp_path)
    monkeypatch.setenv("VARSTAR_HOME", str(tmp_path / "other"))
    assert kept_token(tmp_path) != first


@pytest.mark.parametrize("no_token", [False, True])
@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost", "192.0.2.7", "0.0.0.0", ""])
def test_only_a_plain_request_does_without_a_token(monkeypatch, host, no_token):
    monkeypatch.setattr(socket, "getfqdn", lambda: "stars.example.org")
    assert (serve._settings(host, None, no_token).token is None) == no_token


def test_a_chosen_token_opens_the_browser_but_is_not_printed(demo, cli, monkeypatch):
    opened = []
    monkeypatch.setattr(os, "environ", {**os.environ, "VARSTAR_TOKEN": "correct&horse"})
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(serve, "_on_desktop", lambda: True)
    monkeypatch.setattr(serve, "open_browser", opened.append)
    monkeypatch.setattr(
        "varstar_dash.web.app.workers.Workers",
        lambda settings, listener, count, ready: listener.close() or SimpleNamespace(run=ready),
    )
    result = cli("serve", "--port", 0, "--url-prefix", "varstar")
    assert "horse" not in result.output
    assert opened == [f"{result.stdout.split()[-1]}?token=correct%26horse"]


def test_a_busy_port_is_named_before_the_demo_is_built(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = run_command("--port", port, home=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stderr == f"Error: Port {port} is in use. Choose another with --port.\n"


def test_the_next_port_is_taken_when_the_usual_one_is_busy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        monkeypatch.setattr(serve, "_USUAL_PORTS", [busy.getsockname()[1], 0])
        with serve._bind("127.0.0.1", None) as listener:
            assert listener.getsockname() != busy.getsockname()
