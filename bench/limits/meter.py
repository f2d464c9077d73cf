"""A server on a scratch store, and what each step costs it. Linux only."""

import json
import os
import re
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NO_MODELS = {"RETENTIO_EMBEDDER_PROVIDER": "none", "RETENTIO_RERANKER_ENABLED": "false"}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Cost:
    seconds: float
    megabytes: float


class Meter:
    def __init__(self, pid: int, url: str) -> None:
        self.pid, self.url = pid, url
        self.costs: dict[str, Cost] = {}

    def send(self, path: str, body: bytes | None = None) -> bytes:
        request = urllib.request.Request(self.url + path, body, {"Content-Type": "application/json"})
        try:
            with DIRECT.open(request) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{path}: {error.read()[:500]!r}") from None

    def post(self, route: str, entity: str = "ana", **fields: Any) -> Any:
        return json.loads(self.send(f"/v1/entities/{entity}/{route}", json.dumps(fields).encode()))

    def get(self, route: str) -> Any:
        return json.loads(self.send(f"/v1/entities/ana/{route}"))

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Records the server's CPU time, and how far its resident memory rose."""
        # The kernel's clock for the CPU time of a whole process, as clock_getcpuclockid(3) gives it.
        clock = (~self.pid << 3) | 2
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")
        before = Cost(time.clock_gettime(clock), self._peak_megabytes())
        yield
        self.costs[name] = Cost(time.clock_gettime(clock) - before.seconds, self._peak_megabytes() - before.megabytes)

    def _peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 10**6


@contextmanager
def serving(binary: str, with_models: bool) -> Iterator[Meter]:
    with tempfile.TemporaryDirectory() as folder:
        settings = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        settings |= {"XDG_CONFIG_HOME": folder, "RETENTIO_SERVER_DEADLINE_MS": "0"} | ({} if with_models else NO_MODELS)
        log = Path(folder, "log")
        with log.open("wb") as output:
            command = [binary, "--store", f"{folder}/memory.db", "serve", "--listen", "127.0.0.1:0"]
            server = subprocess.Popen(command, env=settings, stdout=output, stderr=output)
        try:
            while not (address := re.search(r"(http://127\.0\.0\.1:\d+)\D", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.01)
            meter = Meter(server.pid, address[1])
            # What is loaded on first use is no cost of the input.
            meter.post("episodes", "warm", episodes=[{"content": "I like tea. token=1"}], wait="consolidated")
            meter.post("context", "warm", query="tea")
            yield meter
        finally:
            server.kill()
            server.wait()
