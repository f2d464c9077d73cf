"""Fixtures that run the built binary, whose path is in RETENTIO_TEST_BINARY."""

from __future__ import annotations

import json
import os
import re
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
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
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def attempt(self, *arguments: str, under: Sequence[str] = ()) -> subprocess.CompletedProcess[str]:
        """Runs a command that may fail. `under` is a program that starts it, such as `prlimit`."""
        command = [*under, self.binary, "--json", *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=START_SECONDS)

    def doctor(self, *flags: str, under: Sequence[str] = ()) -> dict[str, str]:
        """The faults that `retentio doctor` finds, by name."""
        done = self.attempt("doctor", *flags, under=under)
        report = json.loads(done.stdout)
        faults = {check["name"]: check["detail"] for check in report["checks"] if check["state"] == "fault"}
        assert (done.returncode, report["healthy"]) == ((1, False) if faults else (0, True))
        return faults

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


class Postgres:
    """An empty store, in a schema of its own."""

    def __init__(self) -> None:
        self.server = os.environ["RETENTIO_TEST_POSTGRES"]
        self.schema = f"test_{uuid.uuid4().hex}"
        self.address = f"{self.server}{'&' if '?' in self.server else '?'}connect_timeout=30&schema={self.schema}"

    def execute(self, sql: str) -> None:
        psql = Path(os.environ["RETENTIO_TEST_POSTGRES_BIN"]) / "psql"
        sql = f"SET client_min_messages = warning; SET search_path = {self.schema}; {sql}"
        subprocess.run([psql, "--quiet", "--no-psqlrc", self.server, "--command", sql], check=True)


@pytest.fixture
def postgres() -> Iterator[Postgres]:
    store = Postgres()
    yield store
    store.execute(f"DROP SCHEMA IF EXISTS {store.schema} CASCADE")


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
