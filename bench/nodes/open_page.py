"""Does a page of a tenant's open items take time in step with the page, and not with the tenant?

    python3 bench/nodes/open_page.py target/release/retentio [postgres://USER@HOST/DATABASE]

One store holds a tenant of 100 entities, and another one of 10,000. Each entity has a task, a problem, a renewal and a
tool. Requests go to both in turn, so a busy machine slows both alike. PostgreSQL needs psql.
"""

import argparse
import contextlib
import datetime
import random
import secrets
import statistics
import tempfile
import time

from neighbours import THINGS, TOOLS, TROUBLES, Node, psql, serve_store

ROUNDS = 40
REQUESTS = {
    "open, 10": "/v1/open?limit=10",
    "open, 100": "/v1/open?limit=100",
    "who uses Jira, 10": "/v1/facts?predicate=uses&value=Jira&limit=10",
    "who shares a problem, 10": "/v1/facts?problem=timed+out&limit=10",
}


def fill(node: Node, entities: int) -> None:
    draw, today = random.Random(0), datetime.datetime.now(datetime.UTC).date()
    for number in range(entities):
        days = [str(today + datetime.timedelta(draw.randrange(-30, 300))) for _ in range(2)]
        facts = [
            {"predicate": "to_do", "object": f"look at the {draw.choice(THINGS)}", "due": days[0]},
            {"predicate": "problem", "object": f"the {draw.choice(THINGS)} {draw.choice(TROUBLES)}"},
            {"predicate": "renewal_date", "object": days[1]},
            {"predicate": "uses", "object": draw.choice(TOOLS)},
        ]
        node.call(f"/v1/entities/account-{number}/facts", {"facts": facts, "external_id": "row"})


def milliseconds(node: Node, path: str) -> float:
    started = time.perf_counter()
    reply = node.call(path)
    elapsed = time.perf_counter() - started
    if len(reply["facts"]) != int(path.rpartition("=")[2]):
        raise RuntimeError(f"{path} gave {len(reply['facts'])} facts")
    return 1000 * elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("server", nargs="?", help="a PostgreSQL address; SQLite by default")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        nodes = []
        for entities in (100, 10_000):
            store = f"{stack.enter_context(tempfile.TemporaryDirectory())}/memory.db"
            if options.server:
                schema = f"bench_{secrets.token_hex(4)}"
                store = f"{options.server}{'&' if '?' in options.server else '?'}schema={schema}"
                stack.callback(psql, options.server, f"DROP SCHEMA {schema} CASCADE")
            nodes.append(stack.enter_context(serve_store(options.binary, store, RETENTIO_EMBEDDER_PROVIDER="none")))
            fill(nodes[-1], entities)
        for name, path in REQUESTS.items():
            rounds = [[milliseconds(Node(node.port, node.pid), path) for node in nodes] for _ in range(ROUNDS)]
            small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"{name}: {small:.2f} ms of 100 entities, {large:.2f} ms of 10,000, {large / small:.2f} times")


if __name__ == "__main__":
    main()
