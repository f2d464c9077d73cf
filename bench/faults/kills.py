"""Kills a busy server with SIGKILL, again and again, and checks that nothing acknowledged was lost.

    python bench/faults/kills.py target/release/retentio --kills 500 [--store postgres://...]

Writers, readers and an eraser work on one large entity, and on a new one in each round. Nothing writes to that one
again, so no later commit can paper over what the kill left, and its jobs do not wait for a dead server's lease.
Like a careful client, the harness sends again whatever got no answer.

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

LARGE = "large"
# Enough for it to be loaded from digests.
LARGE_EPISODES = 700
# An erasure drops an entity's digests, so the large one is spared in the other rounds.
ROUNDS_PER_LARGE_ERASURE = 4
CITIES = ("Leeds", "Porto", "Tartu", "Osaka", "Quito")
PATIENCE_SECONDS = 900

Episode = dict[str, Any]
# An entity and an external id.
Key = tuple[str, str]


class Refusal(Exception):
    pass


class Server:
    """`retentio serve`, with its log in the folder. Leaving a `with` block kills it."""

    def __init__(self, binary: str, store: str, folder: str, ready: bool) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.command = [binary, "--store", store]
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        self.variables |= {"XDG_CONFIG_HOME": folder, "RETENTIO_LOG": "warn", "RETENTIO_RERANKER_ENABLED": "false"}
        with open(f"{folder}/server.log", "w+") as log:
            serve = [*self.command, "serve", "--listen", f"127.0.0.1:{self.port}"]
            self.process = subprocess.Popen(serve, env=self.variables, stdout=log, stderr=log)
            give_up = time.monotonic() + PATIENCE_SECONDS
            while not self.answers("/readyz" if ready else "/healthz"):
                if self.process.poll() is not None or time.monotonic() > give_up:
                    self.process.kill()
                    log.seek(0)
                    sys.exit(f"the server did not start: {log.read()}")
                time.sleep(0.01)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        has_died = self.process.poll() is not None
        self.process.kill()
        self.process.wait()
        if has_died:
            sys.exit(f"the server ended by itself, with status {self.process.returncode}")

    def answers(self, path: str) -> bool:
        try:
            self.call("GET", path)
        except (OSError, Refusal):
            return False
        return True

    def call(self, method: str, path: str, body: object = None, fine: tuple[int, ...] = (200,)) -> Any:
        """Raises OSError or HTTPException if there was no answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            payload = None if body is None else json.dumps(body)
            connection.request(method, path, payload, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            text = reply.read()
        finally:
            connection.close()
        if reply.status not in fine:
            raise Refusal(f"{method} {path}: {reply.status} {text[:300]!r}")
        return json.loads(text)

    def everything(self, path: str, name: str) -> list[dict[str, Any]]:
        items, cursor = [], ""
        while cursor is not None:
            page = self.call("GET", f"{path}&limit=1000&cursor={cursor}")
            items += page[name]
            cursor = page["next_cursor"]
        return items

    def doctor(self) -> list[dict[str, str]]:
        done = subprocess.run([*self.command, "doctor", "--json"], env=self.variables, stdout=subprocess.PIPE)
        return list(json.loads(done.stdout)["checks"])


@dataclass
class Ledger:
    """What the server has acknowledged, and what it has not. An erasure takes its key out of `stored` first."""

    stored: dict[Key, str] = field(default_factory=dict)
    erased: set[Key] = field(default_factory=set)
    unanswered_writes: dict[Key, list[Episode]] = field(default_factory=dict)
    unanswered_erasures: dict[Key, str] = field(default_factory=dict)
    sent_again: int = 0
    faults: list[str] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)


def content_of(id: str) -> str:
    return f"I live in {CITIES[int(id[1:], 16) % len(CITIES)]}. Reference {id}."


def new_episode(id: str, chance: random.Random) -> Episode:
    return {"external_id": id, "content": content_of(id), "time": chance.randrange(10**9, 17 * 10**8)}


@dataclass
class Client:
    server: Server
    ledger: Ledger
    chance: random.Random
    entities: tuple[str, ...]

    def until_killed(self, act: Callable[["Client"], None]) -> None:
        try:
            while self.server.process.returncode is None:
                act(self)
                time.sleep(0.01)
        except (OSError, http.client.HTTPException):
            return
        except Exception as error:
            self.ledger.faults.append(repr(error))

    def write(self, count: int = 0) -> None:
        ids = [f"r{self.chance.getrandbits(48):012x}" for _ in range(count or self.chance.randint(1, 4))]
        self.send_write(self.chance.choice(self.entities), [new_episode(id, self.chance) for id in ids])

    def erase(self) -> None:
        with self.ledger.lock:
            key = self.one_of(self.ledger.stored)
            episode = key and self.ledger.stored.pop(key)
        if key and episode:
            self.send_erasure(key, episode, fine=(200,))
        time.sleep(0.05)

    def read(self) -> None:
        with self.ledger.lock:
            kept, gone = self.one_of(self.ledger.stored), self.one_of(self.ledger.erased)
        if gone and self.recalls(gone):
            self.ledger.faults.append(f"{gone} was recalled after its erasure")
        if kept and not self.recalls(kept) and kept in self.ledger.stored:
            self.ledger.faults.append(f"{kept} was acknowledged, and is not recalled")

    def send_again(self) -> None:
        """Repeats what the last kill left unanswered, and the write of something erased, which must stay so."""
        ledger = self.ledger
        ledger.sent_again += len(ledger.unanswered_writes) + len(ledger.unanswered_erasures)
        for (entity, _), episodes in list(ledger.unanswered_writes.items()):
            self.send_write(entity, episodes)
        for key, episode in list(ledger.unanswered_erasures.items()):
            self.send_erasure(key, episode, fine=(200, 404))
        if gone := self.one_of(ledger.erased):
            self.server.call(
                "POST", f"/v1/entities/{gone[0]}/episodes", {"episodes": [new_episode(gone[1], self.chance)]}
            )

    def send_write(self, entity: str, episodes: list[Episode]) -> None:
        first = (entity, episodes[0]["external_id"])
        self.ledger.unanswered_writes[first] = episodes
        receipts = self.server.call("POST", f"/v1/entities/{entity}/episodes", {"episodes": episodes})["episodes"]
        if len({receipt["duplicate"] for receipt in receipts}) > 1:
            self.ledger.faults.append(f"the write of {first} had been stored in part")
        with self.ledger.lock:
            del self.ledger.unanswered_writes[first]
            self.ledger.stored |= {(entity, receipt["external_id"]): receipt["id"] for receipt in receipts}

    def send_erasure(self, key: Key, episode: str, fine: tuple[int, ...]) -> None:
        self.ledger.unanswered_erasures[key] = episode
        self.server.call("DELETE", f"/v1/entities/{key[0]}/episodes/{episode}", fine=fine)
        with self.ledger.lock:
            del self.ledger.unanswered_erasures[key]
            self.ledger.erased.add(key)

    def recalls(self, key: Key) -> bool:
        found = self.server.call("POST", f"/v1/entities/{key[0]}/recall", {"query": key[1], "min_relevance": 0})
        return any(episode["external_id"] == key[1] for episode in found["episodes"])

    def one_of(self, keys: dict[Key, str] | set[Key]) -> Key | None:
        entity = self.chance.choice(self.entities)
        its = sorted(key for key in keys if key[0] == entity)
        return self.chance.choice(its) if its else None


def play_round(server: Server, ledger: Ledger, chance: random.Random, number: int) -> None:
    both = (LARGE, f"round-{number}")
    erasable = both if number % ROUNDS_PER_LARGE_ERASURE == 0 else both[1:]
    parts = [(Client.write, both), (Client.write, both), (Client.read, both), (Client.erase, erasable)]
    clients = [(Client(server, ledger, random.Random(chance.random()), entities), act) for act, entities in parts]
    threads = [threading.Thread(target=client.until_killed, args=(act,)) for client, act in clients]
    with server:
        Client(server, ledger, random.Random(chance.random()), (LARGE,)).send_again()
        for thread in threads:
            thread.start()
        time.sleep(chance.uniform(0.02, 0.4))
    for thread in threads:
        thread.join()


def audit(client: Client, entity: str) -> list[str]:
    server, ledger, root = client.server, client.ledger, f"/v1/entities/{entity}"
    stored = {id: episode for (owner, id), episode in ledger.stored.items() if owner == entity}
    erased = [id for owner, id in ledger.erased if owner == entity]
    settled = server.call("POST", f"{root}/settle", {"deadline_ms": 1000 * PATIENCE_SECONDS})
    episodes = server.everything(f"{root}/episodes?newest_first=false", "episodes")
    counts = Counter(episode["external_id"] for episode in episodes)
    whole = {it["external_id"]: it["id"] for it in episodes if it["content"] == content_of(it["external_id"])}
    facts = server.everything(f"{root}/facts?history=true", "facts")
    # A question about what was known at a time is answered by folding the assertions afresh.
    homes = [fact for fact in facts if fact["predicate"] == "lives_in"]
    refolded = server.everything(f"{root}/facts?history=true&known_at=9000-01-01", "facts")
    checks = {
        "every acknowledged write is there, whole, and nothing else": whole == stored and set(counts) == set(stored),
        "none is there twice": all(count == 1 for count in counts.values()),
        "nothing erased has returned": not any(id in counts or client.recalls((entity, id)) for id in erased),
        "every job has finished": settled["pending"] == settled["failed"] == 0,
        "the stored facts equal a fresh fold": facts == refolded,
        "each episode is counted by one home": sum(fact["source_count"] for fact in homes) == len(episodes),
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
        with Server(options.binary, store, scratch, ready=True) as server:
            Client(server, ledger, random.Random(chance.random()), (LARGE,)).write(LARGE_EPISODES)
            server.call("POST", f"/v1/entities/{LARGE}/settle", {"deadline_ms": 1000 * PATIENCE_SECONDS})
        for number in range(options.kills):
            # Some rounds begin while the model is still loading.
            play_round(Server(options.binary, store, scratch, ready=chance.random() < 0.75), ledger, chance, number)
        with Server(options.binary, store, scratch, ready=True) as server:
            client = Client(server, ledger, chance, (LARGE,))
            client.send_again()
            for entity in sorted({entity for entity, _ in [*ledger.stored, *ledger.erased]}):
                ledger.faults += audit(client, entity)
            ledger.faults += [f"doctor: {check}" for check in server.doctor() if check["state"] == "fault"]
    if len(ledger.stored) <= LARGE_EPISODES or not ledger.erased:
        ledger.faults.append("too little was acknowledged to check anything")
    counts = f"{len(ledger.stored)} writes kept, {len(ledger.erased)} erased, {ledger.sent_again} requests sent again"
    print(f"{options.kills} kills, {counts}, {len(ledger.faults)} faults")
    sys.exit("\n".join(ledger.faults) or None)


if __name__ == "__main__":
    main()
