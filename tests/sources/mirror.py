"""A loopback stand-in for an archive, which fails in the ways that it is told to."""

import hashlib
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PAGE = b"<!DOCTYPE html><html><body>Sorry, something went wrong</body></html>"


class Mirror(ThreadingHTTPServer):
    """Serves `files` (path -> bytes). `faults[path]` lists what the next GETs of it meet."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = dict(files)
        self.faults = defaultdict(list)
        self.requests = []  # (time, target, Range header) of each GET
        self.ranges = True
        self.busy = self.busiest = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def asked(self, path):
        return [request for request in self.requests if request[1].endswith(path)]

    def handle_error(self, request, client_address):
        """Clients hang up on a page that they refuse."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_HEAD(self):
        body = self.server.files.get(urlsplit(self.path).path[1:])
        self._headers(404 if body is None else 200, body or b"")

    def do_GET(self):
        mirror, path = self.server, urlsplit(self.path).path[1:]
        with mirror.lock:
            mirror.requests.append((time.monotonic(), self.path, self.headers["Range"]))
            fault = mirror.faults[path].pop(0) if mirror.faults[path] else None
            mirror.busy += 1
            mirror.busiest = max(mirror.busiest, mirror.busy)
        time.sleep(0.02 if fault == "slow" else 0)
        with mirror.lock:
            mirror.busy -= 1
        body = mirror.files.get(path)
        if fault == "hang up":
            self.close_connection = True
        elif isinstance(fault, int) or (body is None and fault != "page"):
            self._send(fault or 404, PAGE, {"Retry-After": "1"} if fault == 429 else {})
        elif fault == "page":
            self._send(200, PAGE)
        else:
            self._file(body[: len(body) // 2] if fault == "truncated" else body, fault)

    def _file(self, body, fault):
        status, headers = 200, {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        if self.server.ranges and self.headers["If-Range"] == headers["ETag"]:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        if fault == "labelled gzip":
            headers["Content-Encoding"] = "gzip"
        self._headers(status, body, headers)
        self.wfile.write(body[: len(body) // 2] if fault == "drop" else body)
        self.close_connection = fault == "drop"

    def _send(self, status, body, headers=None):
        self._headers(status, body, headers)
        self.wfile.write(body)

    def _headers(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()


@contextmanager
def mirroring(files):
    with Mirror(files) as mirror:
        thread = threading.Thread(target=mirror.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield mirror
        finally:
            mirror.shutdown()
            thread.join()


def isolate(monkeypatch):
    """Make retries quick, and keep the machine's own proxy out of the way."""
    monkeypatch.setattr("varstar_dash.sources.fetch.download.FIRST_PAUSE", 0.005)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
