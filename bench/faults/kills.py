"""Kills a busy server with SIGKILL, again and again, and checks that nothing acknowledged was lost.

    python bench/faults/kills.py target/release/retentio --kills 500 [--store postgres://...]

The seed fixes the requests and the delays. Where each kill lands is up to the scheduler.
"""

import argparse
import http.client
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

ENTITIES = ("ana", "bo", "cy")
CITIES = ("Leeds", "Porto", "Tartu", "Osaka", "Quito")
START_SECONDS = 300


@dataclass
class Ledger:
    """What the server has acknowledged, by entity and external id. An erasure in doubt is in neither."""

    stored: dict[tuple[str, str], str] = field(default_factory=dict)
    erased: set[tuple[str, str]] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Server:
    def __init__(self, binary: str, store: str, settings: str) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        command = [binary, "--store", store, "serve", "--listen", f"127.0.0.1:{self.port}"]
        variables = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        variables |= {"XDG_CONFIG_HOME": settings, "RETENTIO_LOG": "error", "RETENTIO_RERANKER_ENABLED": "false"}
        self.process = subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL)
        give_up = time.monotonic() + START_SECONDS
        while not self.is_up():
            if self.process.poll() is not None or time.monotonic() > give_up:
                self.kill()
                raise RuntimeError("the server did not start")
            time.sleep(0.01)

    def is_up(self) -> bool:
        try:
            self.call("GET", "/healthz")
        except OSError:
            return False
        return True

    def call(self, method: str, path: str, body: object = None) -> Any:
        """Raises OSError or HTTPException if there was no answer, and RuntimeError on a refusal."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=START_SECONDS)
        try:
            payload = None if body is None else json.dumps(body)
            connection.request(method, path, payload, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            text = reply.read()
        finally:
            connection.close()
        if reply.status != 200:
            raise RuntimeError(f"{method} {path}: {reply.status} {text[:300]!r}")
        return json.loads(text)

    def everything(self, path: str, name: str) -> list[dict[str, Any]]:
        items, cursor = [], ""
        while cursor is not None:
            page = self.call("GET", f"{path}&limit=1000&cursor={cursor}")
            items += page[name]
            cursor = page["next_cursor"]
        return items

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def write(server: Server, ledger: Ledger, chance: random.Random) -> None:
    entity = chance.choice(ENTITIES)
    ids = [f"{chance.getrandbits(64):x}" for _ in range(chance.randint(1, 4))]
    episodes = [
        {
            "external_id": id,
            "content": f"I live in {chance.choice(CITIES)}.",
            "time": chance.randrange(10**9, 17 * 10**8),
        }
        for id in ids
    ]
    receipts = server.call("POST", f"/v1/entities/{entity}/episodes", {"episodes": episodes})["episodes"]
    with ledger.lock:
        ledger.stored |= {(entity, receipt["external_id"]): receipt["id"] for receipt in receipts}


def erase(server: Server, ledger: Ledger, chance: random.Random) -> None:
    time.sleep(0.05)
    with ledger.lock:
        if not ledger.stored:
            return
        key = chance.choice(list(ledger.stored))
        episode = ledger.stored.pop(key)
    server.call("DELETE", f"/v1/entities/{key[0]}/episodes/{episode}")
    with ledger.lock:
        ledger.erased.add(key)


def read(server: Server, ledger: Ledger, chance: random.Random) -> None:
    entity = chance.choice(ENTITIES)
    with ledger.lock:
        erased = set(ledger.erased)
    query = {"query": chance.choice(CITIES), "limit": 200, "min_relevance": 0}
    for episode in server.call("POST", f"/v1/entities/{entity}/recall", query)["episodes"]:
        if (entity, episode["external_id"]) in erased:
            ledger.faults.append(f"recalled after its erasure: {episode['id']}")


def until_killed(
    act: Callable[[Server, Ledger, random.Random], None], server: Server, ledger: Ledger, seed: float
) -> None:
    chance = random.Random(seed)
    try:
        while True:
            act(server, ledger, chance)
            time.sleep(0.01)
    except (OSError, http.client.HTTPException):
        return
    except RuntimeError as refusal:
        ledger.faults.append(str(refusal))


def audit(server: Server, ledger: Ledger, entity: str) -> list[str]:
    root = f"/v1/entities/{entity}"
    settled = server.call("POST", f"{root}/settle", {"deadline_ms": 1000 * START_SECONDS})
    episodes = server.everything(f"{root}/episodes?newest_first=false", "episodes")
    counts = Counter(episode["external_id"] for episode in episodes)
    facts = server.everything(f"{root}/facts?history=true", "facts")
    # A question about what was known at a time is answered by folding the assertions afresh.
    refolded = server.everything(f"{root}/facts?history=true&known_at=9000-01-01", "facts")
    checks = {
        "every acknowledged write is there": all(id in counts for owner, id in ledger.stored if owner == entity),
        "none is there twice": all(count == 1 for count in counts.values()),
        "nothing erased has returned": all(id not in counts for owner, id in ledger.erased if owner == entity),
        "every job has finished": settled["pending"] == settled["failed"] == 0,
        "the stored facts equal a fresh fold": facts == refolded,
        "each episode is counted by one fact": sum(fact["source_count"] for fact in facts) == len(episodes),
    }
    return [f"{entity}: not so that {name}" for name, holds in checks.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--store", help="an empty store; a scratch SQLite file by default")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    chance, ledger = random.Random(options.seed), Ledger()
    with tempfile.TemporaryDirectory() as scratch:
        store = options.store or f"{scratch}/memory.db"
        for _ in range(options.kills):
            server = Server(options.binary, store, scratch)
            acts = (write, write, erase, read)
            clients = [
                threading.Thread(target=until_killed, args=(act, server, ledger, chance.random())) for act in acts
            ]
            try:
                for client in clients:
                    client.start()
                time.sleep(chance.uniform(0.02, 0.4))
            finally:
                server.kill()
            for client in clients:
                client.join()
        server = Server(options.binary, store, scratch)
        try:
            ledger.faults += [fault for entity in ENTITIES for fault in audit(server, ledger, entity)]
        finally:
            server.kill()
    if not ledger.stored or not ledger.erased:
        ledger.faults.append("too little was acknowledged to check anything")
    kept, erased = len(ledger.stored), len(ledger.erased)
    print(f"{options.kills} kills, {kept} writes kept, {erased} erased, {len(ledger.faults)} faults")
    sys.exit("\n".join(ledger.faults) or None)


if __name__ == "__main__":
    main()
