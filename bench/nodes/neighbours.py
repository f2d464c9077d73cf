"""Does an entity's recall slow down as its database fills with others? And what does an episode cost there?

    python3 bench/nodes/neighbours.py postgres://USER@HOST/DATABASE

Two stores, each a scratch schema with a node of its own, hold the same entity beside 10 others and beside 1,000.
The same queries go to both in turn, so a busy machine slows both alike. Needs psql, and Linux for the CPU times.
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import secrets
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OWN_EPISODES = 1_000
THINGS = ["export", "invoice", "dashboard", "password reset", "mobile app", "webhook", "report", "calendar sync"]
TROUBLES = ["timed out", "showed last month's numbers", "crashed twice", "came back empty", "needed three tries"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
CITIES = ["Porto", "Leeds", "Osaka", "Denver", "Nairobi", "Lyon"]
TOOLS = ["Slack", "Excel", "Figma", "Jira", "Notion", "Linux"]


def messages(draw: random.Random, count: int) -> list[dict[str, str]]:
    """Support chat of about 150 bytes a turn, no two alike. One turn in ten states a fact."""
    turns = []
    for number in range(count):
        text = (
            f"The {draw.choice(THINGS)} {draw.choice(TROUBLES)} on {draw.choice(DAYS)}, soon after the "
            f"{draw.choice(THINGS)} {draw.choice(TROUBLES)}. The reference for all this is {draw.randrange(10**6)}."
        )
        if number % 10 == 0:
            text += draw.choice([f" I live in {draw.choice(CITIES)}.", f" I use {draw.choice(TOOLS)}."])
        role = "assistant" if number % 2 else "user"
        turns.append({"content": text, "role": role, "session": f"s{number // 10}", "external_id": f"m{number}"})
    return turns


def psql(server: str, sql: str) -> list[list[str]]:
    done = subprocess.run(["psql", "-XAtq", "-d", server, "-c", sql], check=True, capture_output=True, text=True)
    return [line.split("|") for line in done.stdout.splitlines()]


def cpu_ms(pid: int | str) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")


class Node:
    def __init__(self, port: int, pid: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.port, self.pid = port, pid

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self.connection.request(method, path, content, {"Content-Type": "application/json"})
        reply = self.connection.getresponse()
        text = reply.read()
        if reply.status != 200:
            raise ConnectionError(f"{path}: {reply.status} {text.decode()}")
        return json.loads(text)

    def recall_ms(self, query: str) -> float:
        started = time.perf_counter()
        reply = self.call("/v1/entities/subject/recall", {"query": query, "deadline_ms": 0})
        elapsed = time.perf_counter() - started
        if reply["degraded"] or not reply["episodes"]:
            raise RuntimeError(f"not a full answer: {reply}")
        return elapsed * 1000


def serve(binary: str, server: str, schema: str, **settings: str) -> contextlib.AbstractContextManager[Node]:
    store = f"{server}{'&' if '?' in server else '?'}schema={schema}&application_name={schema}"
    return serve_store(binary, store, **settings)


@contextlib.contextmanager
def serve_store(binary: str, store: str, **settings: str) -> Iterator[Node]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {**os.environ, "RETENTIO_STORE": store, "RETENTIO_LOG": "error", **settings}
    with subprocess.Popen([binary, "serve", "--listen", f"127.0.0.1:{port}"], env=environment) as process:
        try:
            while True:
                if process.poll() is not None:
                    raise SystemExit("the node did not start")
                with contextlib.suppress(ConnectionError):
                    Node(port, process.pid).call("/readyz")
                    break
                time.sleep(0.2)
            yield Node(port, process.pid)
        finally:
            process.terminate()


def fill(node: Node, others: int, each: int) -> None:
    """The subject's episodes arrive among the others', so its rows are scattered as they would be."""
    own, draw = messages(random.Random(0), OWN_EPISODES), random.Random(1)
    for number in range(others):
        node.call(f"/v1/entities/other-{number}/episodes", {"episodes": messages(draw, each)})
        if share := own[number * OWN_EPISODES // others : (number + 1) * OWN_EPISODES // others]:
            node.call("/v1/entities/subject/episodes", {"episodes": share})
    while (jobs := node.call("/v1/status")["jobs"])["pending"]:
        time.sleep(1)
    if jobs["failed"]:
        raise SystemExit(f"background work failed: {jobs}")


def report_costs(node: Node, server: str, schema: str, episodes: int) -> None:
    print(f"Cost of an episode, over {episodes}:")
    print(f"  node CPU        {cpu_ms(node.pid) / episodes:7.2f} ms")
    backends = psql(server, f"SELECT pid FROM pg_stat_activity WHERE application_name = '{schema}'")
    if all(
        Path(f"/proc/{pid}/comm").exists() and "postgres" in Path(f"/proc/{pid}/comm").read_text()
        for (pid,) in backends
    ):
        print(f"  PostgreSQL CPU  {sum(cpu_ms(pid) for (pid,) in backends) / episodes:7.2f} ms")
    in_schema = f"FROM pg_class WHERE relnamespace = '{schema}'::regnamespace"
    for (table,) in psql(server, f"SELECT relname {in_schema} AND relkind = 'r'"):
        psql(server, f"VACUUM ANALYZE {schema}.{table}")
    sizes = psql(server, f"SELECT relname, pg_total_relation_size(oid) {in_schema} AND relkind = 'r' ORDER BY 2 DESC")
    for table, size in sizes:
        print(f"  {table:15} {int(size) / episodes:7.0f} bytes")
    print(f"  in all          {sum(int(size) for _, size in sizes) / episodes:7.0f} bytes")
    hnsw = psql(server, f"SELECT pg_relation_size('{schema}.vectors_by_sketch')")[0][0]
    print(f"  of which HNSW   {int(hnsw) / episodes:7.0f} bytes")


def compare(label: str, few: Node, many: Node, queries: int) -> None:
    draw, times = random.Random(2), {few: list[float](), many: list[float]()}
    for number in range(queries):
        query = f"When did the {draw.choice(THINGS)} go wrong, reference {number}?"
        for node in draw.sample([few, many], 2):
            times[node].append(node.recall_ms(query))
    beside_few, beside_many = statistics.median(times[few]), statistics.median(times[many])
    print(f"Recall p50, {label}: {beside_few:.1f} ms, then {beside_many:.1f} ms: {beside_many / beside_few:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server", help="a PostgreSQL with pgvector, where schemas may be created")
    parser.add_argument("--binary", default="target/release/retentio")
    parser.add_argument("--others", type=int, default=1_000, help="other entities in the larger store")
    parser.add_argument("--each", type=int, default=10, help="episodes of each other entity")
    parser.add_argument("--queries", type=int, default=300)
    args = parser.parse_args()
    few, many = (f"bench_{secrets.token_hex(6)}" for _ in range(2))
    try:
        with serve(args.binary, args.server, few) as node:
            fill(node, 10, args.each)
        with serve(args.binary, args.server, many) as node:
            fill(node, args.others, args.each)
            report_costs(node, args.server, many, OWN_EPISODES + args.others * args.each)
        for label, settings in [("cached", {}), ("with no cache", {"RETENTIO_CACHE_MEGABYTES": "0"})]:
            with (
                serve(args.binary, args.server, few, **settings) as first,
                serve(args.binary, args.server, many, **settings) as second,
            ):
                compare(label, first, second, args.queries)
    finally:
        psql(args.server, f"DROP SCHEMA IF EXISTS {few}, {many} CASCADE")


if __name__ == "__main__":
    main()
