"""Fixtures that run the built binary, whose path is in RETENTIO_TEST_BINARY."""

from __future__ import annotations

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx
import pytest

# Long enough for a first download of the models.
START_SECONDS = 300


class Retentio:
    """The command, on a scratch store and with none of the user's settings."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        binary = os.environ.get("RETENTIO_TEST_BINARY")
        assert binary, "set RETENTIO_TEST_BINARY to the built binary, such as target/debug/retentio"
        self.binary = str(Path(binary).resolve())
        self.folder = folder
        self.store = str(folder / "memory.db")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        self.environment = {
            **inherited,
            "RETENTIO_STORE": self.store,
            "XDG_CONFIG_HOME": str(folder / "config"),
            **(variables or {}),
        }

    def run(self, *arguments: str) -> Any:
        """Runs a command that must succeed, and returns its JSON."""
        command = [self.binary, "--json", *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def create_key(self, *flags: str) -> str:
        """The secret of a new key. The flags are those of `retentio keys create`."""
        return str(self.run("keys", "create", *flags)["secret"])


class Server(Retentio):
    """`retentio serve` on a free loopback port."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        super().__init__(folder, variables)
        self.log = folder / "server.log"
        self.url = ""
        with self.log.open("wb") as log:
            command = [self.binary, "serve", "--listen", "127.0.0.1:0"]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    @property
    def address(self) -> str:
        """HOST:PORT, as gRPC takes it."""
        return self.url.removeprefix("http://")

    def client(self, key: str | None = None) -> httpx.Client:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def wait_until_ready(self) -> None:
        give_up = time.monotonic() + START_SECONDS
        while not self._is_ready():
            assert self.process.poll() is None and time.monotonic() < give_up, self.log.read_text()
            time.sleep(0.02)

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def _is_ready(self) -> bool:
        listening = re.search(r"(http://127\.0\.0\.1:\d+)\D", self.log.read_text())
        if not listening:
            return False
        self.url = listening[1]
        with self.client() as client:
            return client.get("/readyz").status_code == 200


@pytest.fixture
def retentio(tmp_path: Path) -> Retentio:
    """The command, with no server running."""
    return Retentio(tmp_path)


@pytest.fixture
def start_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Server]]:
    """Starts servers, each on a new store. Keyword arguments are environment variables."""
    with ExitStack() as running:

        def start(**variables: str) -> Server:
            server = Server(tmp_path_factory.mktemp("server"), variables)
            running.callback(server.stop)
            server.wait_until_ready()
            return server

        yield start


@pytest.fixture
def server(start_server: Callable[..., Server]) -> Server:
    """A ready server with the default settings. It needs no key until one is created."""
    return start_server()
