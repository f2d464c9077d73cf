"""Does one tenant notice what another does to the server? And how much memory does that take?

    python3 bench/nodes/fairness.py target/release/retentio

A quiet tenant recalls and writes in turn, from a process of its own, while a greedy one with 30,000 episodes sends slow
bodies, scans all it has from many connections, or erases a third of it. Each load is measured between two idle spells.
It fails if a p99 is over twice the idle one, or the peak memory over 500 MiB. Linux only.
"""

import argparse
import contextlib
import http.client
import json
import multiprocessing
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from neighbours import messages

EPISODES = 30_000
SECONDS = 10
SCANNERS = 16
SLOW_BODIES = 600
MOST_TIMES_IDLE = 2
MOST_MEBIBYTES = 500
Latencies = dict[str, list[float]]


class Tenant:
    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def send(self, method: str, path: str, **fields: Any) -> bytes:
        self.connection.request(method, path, json.dumps(fields), {"Authorization": f"Bearer {self.key}"})
        response = self.connection.getresponse()
        body = response.read()
        assert response.status == 200, (path, body[:300])
        return body


def probe(port: int, key: str, pipe: Connection) -> None:
    """Measures from each message on the pipe to the next, and sends back the milliseconds."""
    tenant, draw, rounds = Tenant(port, key), random.Random(1), 0
    while pipe.recv():
        times: Latencies = {"recall": [], "write": []}
        while not pipe.poll(0.01):
            # One entity would grow, and slow the idle writes too.
            text, rounds = messages(draw, 2)[1]["content"], rounds + 1
            for name, route, fields in [
                ("recall", "reader/recall", {"query": text[:50]}),
                ("write", f"writer{rounds // 20}/episodes", {"episodes": [{"content": text}]}),
            ]:
                started = time.perf_counter()
                tenant.send("POST", f"/v1/entities/{route}", **fields)
                times[name].append(1000 * (time.perf_counter() - started))
        pipe.recv()
        pipe.send(times)


def fill(tenant: Tenant, entity: str, count: int) -> None:
    """A thousand texts, so that there is little to embed, by three speakers. The run "large" is ten times "small"."""
    turns = messages(random.Random(0), 1_000)
    for start in range(0, count, len(turns)):
        session = "small" if start == 0 else "large" if start <= 10_000 else "other"
        batch = [
            {"content": turn["content"], "speaker_id": f"person{at % 3}", "session": session, "consolidate": start == 0}
            for at, turn in enumerate(turns)
        ]
        tenant.send("POST", f"/v1/entities/{entity}/episodes", episodes=batch, wait="consolidated")


def slow_bodies(port: int, key: str) -> None:
    """Some announce 30 MB and send most of it. All then send a byte a second."""
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(SLOW_BODIES)]
        for at, each in enumerate(sockets):
            size = 30 << 20 if at < 20 else 60_000
            head = f"POST /v1/entities/big/recall HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
            with contextlib.suppress(ConnectionError):
                each.sendall(f"{head}Content-Length: {size}\r\n\r\n".encode() + b" " * (size - 1_000))
        for _ in range(SECONDS):
            time.sleep(1)
            for each in sockets:
                with contextlib.suppress(ConnectionError):
                    each.sendall(b" ")


def from_many(port: int, key: str, method: str, path: str, **fields: Any) -> None:
    end, done = time.monotonic() + SECONDS, []

    def repeat() -> None:
        tenant = Tenant(port, key)
        while time.monotonic() < end:
            tenant.send(method, path, **fields)
        done.append(True)

    threads = [threading.Thread(target=repeat) for _ in range(SCANNERS)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(done) == SCANNERS


def erase_runs(greedy: Tenant) -> None:
    seconds = []
    for run in ("small", "large"):
        started = time.perf_counter()
        greedy.send("DELETE", f"/v1/memories/?user_id=big&run_id={run}")
        seconds.append(time.perf_counter() - started)
    print(f"delete_all: 1,000 in {seconds[0]:.2f} s, 10,000 in {seconds[1]:.2f} s", file=sys.stderr)


@contextlib.contextmanager
def serving(binary: str) -> Iterator[tuple[int, int, list[str]]]:
    """The server's process id and port, and a key of each tenant."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        settings = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        settings |= {"XDG_CONFIG_HOME": folder, "RETENTIO_STORE": f"{folder}/memory.db"}
        settings["RETENTIO_SERVER_REQUESTS_PER_MINUTE"] = "0"
        creations = [
            [binary, "--json", "--tenant", tenant, "keys", "create", "--role", "write"]
            for tenant in ("quiet", "greedy")
        ]
        keys = [json.loads(subprocess.check_output(command, env=settings))["secret"] for command in creations]
        server = subprocess.Popen([binary, "serve", "--listen", "127.0.0.1:0"], env=settings, stderr=log)
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:(\d+)\D", Path(log.name).read_text())):
                assert server.poll() is None, Path(log.name).read_text()
                time.sleep(0.01)
            yield server.pid, int(address[1]), keys
        finally:
            server.kill()
            server.wait()


def p99(times: list[float]) -> float:
    return sorted(times)[int(0.99 * len(times))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    with serving(parser.parse_args().binary) as (pid, port, (quiet_key, key)):
        greedy = Tenant(port, key)
        fill(Tenant(port, quiet_key), "reader", 1_000)
        fill(greedy, "big", EPISODES)
        pipe, other_end = multiprocessing.Pipe()
        multiprocessing.Process(target=probe, args=(port, quiet_key, other_end), daemon=True).start()

        def during(load: Callable[[], None]) -> Latencies:
            pipe.send(True)
            load()
            pipe.send(True)
            assert pipe.poll(60), "the quiet tenant was refused, or is stuck"
            times: Latencies = pipe.recv()
            return times

        big = "/v1/entities/big"
        loads: dict[str, Callable[[], None]] = {
            "Slow bodies": lambda: slow_bodies(port, key),
            "Exports of a person": lambda: from_many(port, key, "GET", f"{big}/export?person=person1"),
            "Dry-run erasures": lambda: from_many(port, key, "POST", f"{big}/forget", person="person1", dry_run=True),
            "mem0's `get_all`": lambda: from_many(port, key, "POST", "/v3/memories/", filters={"user_id": "big"}),
            "mem0's `delete_all`": lambda: erase_runs(greedy),
        }
        print("| Load | Recall p99 | Write p99 | Slowest write | Peak memory |\n|---|---|---|---|---|")
        before, is_fair = during(lambda: time.sleep(SECONDS / 2)), True
        for name, load in loads.items():
            Path(f"/proc/{pid}/clear_refs").write_text("5")
            busy = during(load)
            peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
            after = during(lambda: time.sleep(SECONDS / 2))
            ratios = {kind: p99(busy[kind]) / p99(before[kind] + after[kind]) for kind in busy}
            cells = " | ".join(f"{ratios[kind]:.2f}, {p99(busy[kind]):.1f} ms" for kind in busy)
            print(f"| {name} | {cells} | {max(busy['write']):.0f} ms | {peak} MiB |", flush=True)
            before, is_fair = after, is_fair and max(ratios.values()) <= MOST_TIMES_IDLE and peak < MOST_MEBIBYTES
    return 0 if is_fair else 1


if __name__ == "__main__":
    sys.exit(main())
