"""The weights' download, from a mock of the hub on loopback."""

import hashlib
import os
import select
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from kotilo.photos.learned import weights

CONTENT = b"simulated weights"
# The hub's client reads its settings as it loads, so each try is a process.
OBTAIN = f"""
import time
from kotilo.photos.learned import weights
time.sleep = lambda seconds: None
weights.SHA256 = {hashlib.sha256(CONTENT).hexdigest()!r}
try:
    print(weights.obtain(None).read_text())
except weights.UnavailableError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    """Answers each method with its list of statuses first, and then with the file."""

    def do_HEAD(self):
        faults = self.server.faults.get(self.command)
        status = faults.pop(0) if faults else 200
        if status is None:  # The connection is dropped.
            return
        self.send_response(401 if "Authorization" in self.headers else status)
        self.send_header("X-Repo-Commit", weights.REVISION)
        self.send_header("ETag", '"0"')
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(self.server.content)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


class Socks(StreamRequestHandler):
    """A SOCKS 5 proxy that leads to the mock, whatever it is asked for."""

    def handle(self):
        self.request.recv(256)
        self.request.sendall(b"\5\0")
        self.request.recv(256)
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.hub) as hub:
            other = {hub: self.request, self.request: hub}
            while data := (ready := select.select(other, [], [])[0][0]).recv(4096):
                other[ready].sendall(data)


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def hub():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Hub)) as server:
        server.faults, server.content = {}, CONTENT
        yield server


@pytest.fixture
def deaf():
    """An address that never listens, so that connections are refused."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture
def obtain(hub, tmp_path):
    def printed(**settings):
        environment = {
            name: value
            for name, value in os.environ.items()
            if not (name.startswith("HF_") or name.lower().endswith("_proxy"))
        }
        environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        environment["HF_HOME"] = str(tmp_path / "home")
        command = [sys.executable, "-c", OBTAIN]
        how = {"env": environment | settings, "stderr": subprocess.STDOUT}
        return subprocess.check_output(command, **how).strip()

    return printed


@pytest.mark.parametrize(
    "faults",
    [
        {"HEAD": [429] * 3, "GET": [429]},
        {"HEAD": [503] * 3, "GET": [503]},
        {"HEAD": [None] * 2},
    ],
)
def test_a_passing_fault_is_tried_again(obtain, hub, faults):
    hub.faults = faults

    assert obtain() == CONTENT
    assert not any(faults.values())


def test_a_stale_token_is_not_sent(obtain):
    assert obtain(HF_TOKEN="hf_simulated") == CONTENT


def test_a_socks_proxy_is_used(obtain, hub, deaf):
    with serving(ThreadingTCPServer(("127.0.0.1", 0), Socks)) as proxy:
        proxy.hub = hub.server_address
        address = f"socks5://127.0.0.1:{proxy.server_address[1]}"

        assert obtain(ALL_PROXY=address, HF_ENDPOINT=f"http://{deaf}") == CONTENT


def test_a_damaged_download_is_fetched_anew(obtain, hub):
    hub.content = CONTENT.upper()
    assert b"arrived damaged" in obtain()

    hub.content, hub.faults = CONTENT, {"HEAD": [503] * 2}
    assert obtain() == CONTENT


@pytest.mark.parametrize(
    ("faults", "settings", "cause"),
    [
        ({"HEAD": [503] * 99}, {}, "is busy or down (HTTP 503)"),
        ({"GET": [403] * 99}, {}, "refused the request (HTTP 403)"),
        ({}, {"HF_HUB_CACHE": "{file}/hub"}, "/hub cannot be written (Not a dir"),
        ({}, {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE forbids"),
        ({}, {"ALL_PROXY": "socks5://{deaf}"}, "your proxy"),
        ({}, {"ALL_PROXY": "socks://{deaf}"}, "your proxy"),
        ({}, {"HF_ENDPOINT": "https://127.0.0.1:{port}"}, "No secure connection"),
        ({}, {"HF_ENDPOINT": "http://{deaf}"}, "with an internet connection"),
    ],
)
def test_the_true_cause_is_named(obtain, hub, deaf, tmp_path, faults, settings, cause):
    hub.faults = faults
    (file := tmp_path / "file").touch()
    places = {"file": file, "deaf": deaf, "port": hub.server_port}

    said = obtain(**{n: v.format(**places) for n, v in settings.items()}).decode()

    assert cause in said and "photos.weights=FOLDER" in said
    assert len(said.splitlines()) == 1
    assert ("internet" in said) == ("internet" in cause)
