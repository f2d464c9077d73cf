"""`rediss://`, through a TLS proxy in front of the real server, as managed services have one."""

from __future__ import annotations

import contextlib
import os
import select
import socket
import ssl
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
from conftest import Server


def certify(folder: Path) -> ssl.SSLContext:
    """A server's side of TLS, with a certificate for localhost that signs itself."""
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key.pem "
        "-out certificate.pem -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context


@pytest.fixture
def port(tmp_path: Path) -> Iterator[int]:
    context, redis = certify(tmp_path), urlsplit(os.environ["RETENTIO_TEST_REDIS"])

    class Relay(BaseRequestHandler):
        def handle(self) -> None:
            with (
                contextlib.suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as near,
                socket.create_connection((redis.hostname, redis.port or 6379)) as far,
            ):
                while True:
                    source = select.select([near, far], [], [])[0][0]
                    if not (received := source.recv(1 << 16)):
                        return
                    (far if source is near else near).sendall(received)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy.server_address[1]
        proxy.shutdown()


@pytest.mark.parametrize(("host", "is_named"), [("localhost", True), ("127.0.0.1", False)])
def test_only_the_server_that_the_certificate_names_is_used(
    start_server: Callable[..., Server], tmp_path: Path, port: int, host: str, is_named: bool
) -> None:
    server = start_server(
        RETENTIO_REDIS=f"rediss://{host}:{port}",
        SSL_CERT_FILE=str(tmp_path / "certificate.pem"),
        RETENTIO_EMBEDDER_PROVIDER="none",
        RETENTIO_RERANKER_ENABLED="false",
    )
    with server.client() as client:
        items = client.post("/v1/entities/ana/context", json={"constraints": ["Be brief."]}).json()["items"]
        paused = client.post("/v1/entities/ana/paused", json={"id": "errand", "items": items})
        if is_named:
            assert "Be brief." in client.get("/v1/entities/ana/paused/errand").json()["text"], paused.text
        else:
            assert paused.status_code == 503 and "certificate" in paused.json()["detail"], paused.text
