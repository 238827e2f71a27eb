import signal
import socket
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.serving.processes import has_ended, serving, wait_until
from tests.support import run_command
from varstar_dash.cli import serve


def test_a_shared_server_makes_a_token_and_stops_cleanly(demo, tmp_path):
    with serving("--host", "0.0.0.0", "--workers", 1, VARSTAR_CACHE_DIR=tmp_path) as served:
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


@pytest.mark.parametrize(
    ("host", "allowed", "no_token", "needs_token"),
    [
        ("127.0.0.1", "", False, False),
        ("::1", "", False, False),
        ("localhost", "", False, False),
        ("127.0.0.1", "stars.example.org", False, True),
        ("192.0.2.7", "", False, True),
        ("::", "", False, True),
        ("", "", False, True),
        ("0.0.0.0", "", True, False),
    ],
)
def test_only_loopback_or_a_plain_request_does_without_a_token(
    monkeypatch, host, allowed, no_token, needs_token
):
    monkeypatch.setenv("VARSTAR_ALLOWED_HOSTS", allowed)
    monkeypatch.setattr(socket, "getfqdn", lambda: "stars.example.org")
    assert bool(serve._settings(host, None, no_token).token) == needs_token


def test_a_chosen_token_is_not_printed(monkeypatch):
    monkeypatch.setenv("VARSTAR_TOKEN", "correct-horse")
    with serve._bind("127.0.0.1", 0) as listener:
        address = serve._address(listener, serve._settings("127.0.0.1", "varstar", False))
    assert address.endswith("/varstar/")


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
