"""Measures whether CPU time and memory grow in step with each kind of input.

    python3 bench/limits/growth.py target/release/retentio [--only WORD] [--models]

Each case runs at a usual size and at ten times that, each on a new server and store, with its background work. It
prints a Markdown table, and fails if a cost grew more than twentyfold. The models run only for queries unless
`--models` is given: their cost is the same for each passage, and so large that it would hide any other.
"""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import inputs
from meter import Cost, Meter, serving

WORST_GROWTH = 20
# A smaller cost is mostly noise, so a ratio is taken from no less.
FLOOR = Cost(seconds=0.01, megabytes=2)


@dataclass
class Case:
    name: str
    usual: int
    unit: str
    run: Callable[[Meter, int], None]
    needs_models: bool = False


def remember(meter: Meter, episodes: list[dict[str, Any]]) -> None:
    for start in range(0, len(episodes), 1_000):
        stored = meter.post("episodes", episodes=episodes[start : start + 1_000], wait="consolidated", deadline_ms=0)
        assert {receipt["state"] for receipt in stored["episodes"]} == {"consolidated"}


def write_facts(meter: Meter, facts: list[dict[str, Any]]) -> None:
    for start in range(0, len(facts), 1_000):
        meter.post("facts", facts=facts[start : start + 1_000])
    meter.post("settle")


def store_file(meter: Meter, file: bytes, entity: str = "ana") -> None:
    report = json.loads(meter.send(f"/v1/import?entity={entity}", file))
    assert report["imported"] > 0 and report["skipped"] == 0, report
    for name in report["entities"]:
        meter.post("settle", name, deadline_ms=0)


def turns(count: int) -> list[dict[str, Any]]:
    return [{"content": inputs.sentence(number), "session": f"s{number // 20}"} for number in range(count)]


def episode(make: Callable[[int], str], meter: Meter, size: int) -> None:
    text = make(size)
    query = text[: len(text) // 4]
    with meter.step("remember and consolidate"):
        remember(meter, [{"content": text, "session": "s"}])
    with meter.step("recall by a quarter of it"):
        meter.post("recall", query=query, min_relevance=0)
    with meter.step("context that holds it"):
        meter.post("context", query=query, session="s", tool_results=[text], budget=1_000_000)
    with meter.step("import"):
        store_file(meter, f"User: {text}\n".encode(), "bo")


def query(meter: Meter, size: int) -> None:
    remember(meter, turns(40))
    with meter.step("recall, with both models"):
        assert not meter.post("recall", query=inputs.prose(size), mode="best")["degraded"]


def batch(meter: Meter, size: int) -> None:
    with meter.step("remember and consolidate"):
        remember(meter, turns(size))


def history(meter: Meter, size: int) -> None:
    messages = [{"role": inputs.role(number), "content": inputs.sentence(number)} for number in range(size)]
    with meter.step("begin a turn"):
        meter.post("turns/begin", messages=messages)
        meter.post("settle", deadline_ms=0)


def metadata(meter: Meter, size: int) -> None:
    fields = {inputs.word(number): [number] for number in range(size // 20)}
    with meter.step("remember 50, and filter by it"):
        remember(meter, [turn | {"metadata": fields} for turn in turns(50)])
        assert meter.post("recall", query="report", metadata=fields, min_relevance=0)["episodes"]


def budget(meter: Meter, size: int) -> None:
    remember(meter, turns(1_000) + [{"content": inputs.prose(500 + number)} for number in range(200)])
    meter.post("recall", query="report")
    with meter.step("context"):
        meter.post("context", query="the report and the build", budget=size, min_relevance=0)


def working_items(meter: Meter, size: int) -> None:
    items = [{"kind": "episode", "text": turn["content"], "heading": turn["session"]} for turn in turns(size)]
    with meter.step("pause and resume"):
        meter.post("paused", id="w", items=items, budget=1_000_000)
        assert len(meter.get("paused/w")["items"]) == size


def facts(predicate: str, meter: Meter, size: int) -> None:
    with meter.step("write"):
        write_facts(meter, [{"predicate": predicate, "object": inputs.word(number)} for number in range(size)])
    with meter.step("write one more"):
        write_facts(meter, [{"predicate": predicate, "object": "Porto"}])
    with meter.step("list, and context"):
        assert meter.get("facts?history=true")["facts"]
        meter.post("context", query="Where does she live, and what does she like?", budget=size * 10)


def graph(meter: Meter, size: int) -> None:
    names = [inputs.word(number).title() for number in range(size + 1)]
    edges = [{"subject": names[at // 4], "predicate": "knows", "object": names[at + 1]} for at in range(size)]
    with meter.step("write"):
        write_facts(meter, edges)
    with meter.step("walk six steps, and recall"):
        assert meter.get(f"graph?from={names[0]}&depth=6")["edges"]
        meter.post("recall", query=f"Whom does {names[1]} know?")


def importer(make: Callable[[int], bytes], meter: Meter, size: int) -> None:
    file = make(size)
    with meter.step("import and consolidate"):
        store_file(meter, file)


def export(meter: Meter, size: int) -> None:
    remember(meter, turns(size))
    with meter.step("export"):
        file = meter.send("/v1/entities/ana/export")
    with meter.step("import"):
        store_file(meter, file, "bo")


CASES = [
    Case("Prose", 100_000, "bytes", partial(episode, inputs.prose)),
    Case("No spaces", 100_000, "bytes", partial(episode, inputs.no_spaces)),
    Case("Chinese", 100_000, "bytes", partial(episode, inputs.chinese)),
    Case("One letter", 100_000, "bytes", partial(episode, lambda size: "a" * size)),
    Case("Query", 25_000, "bytes", query, needs_models=True),
    Case("Batch", 100, "episodes", batch),
    Case("History", 200, "messages", history),
    Case("Metadata", 6_000, "bytes", metadata),
    Case("Budget", 6_000, "tokens", budget),
    Case("Working memory", 200, "items", working_items),
    Case("Values of one predicate", 500, "facts", partial(facts, "likes")),
    Case("Changes of one value", 500, "facts", partial(facts, "lives_in")),
    Case("Graph", 500, "edges", graph),
    *(Case(f"File: {name}", 1_000, "records", partial(importer, make)) for name, make in inputs.FILES.items()),
    Case("File: Retentio", 1_000, "records", export),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--only", default="", help="the cases whose name holds this")
    parser.add_argument("--models", action="store_true", help="embed and rerank in every case, which is slow")
    arguments = parser.parse_args()

    def costs(case: Case, size: int) -> dict[str, Cost]:
        with serving(arguments.binary, arguments.models or case.needs_models) as meter:
            case.run(meter, size)
            return meter.costs

    print("| Input | Usual size | Step | CPU ms | At 10× | Ratio | Added MB | At 10× | Ratio |")
    print("|---|---|---|---:|---:|---:|---:|---:|---:|")
    too_steep = []
    for case in (case for case in CASES if arguments.only.lower() in case.name.lower()):
        usual, tenfold = costs(case, case.usual), costs(case, 10 * case.usual)
        for step, small in usual.items():
            large = tenfold[step]
            cpu = large.seconds / max(small.seconds, FLOOR.seconds)
            memory = large.megabytes / max(small.megabytes, FLOOR.megabytes)
            print(
                f"| {case.name} | {case.usual:,} {case.unit} | {step} "
                f"| {small.seconds * 1000:,.0f} | {large.seconds * 1000:,.0f} | {cpu:.1f} "
                f"| {small.megabytes:.0f} | {large.megabytes:.0f} | {memory:.1f} |",
                flush=True,
            )
            if max(cpu, memory) > WORST_GROWTH:
                too_steep.append(f"{case.name} ({step})")
    print(f"\nEach ratio is to at least {FLOOR.seconds * 1000:.0f} ms or {FLOOR.megabytes} MB.")
    if too_steep:
        print(f"Grew more than {WORST_GROWTH} times: {', '.join(too_steep)}.")
    return 1 if too_steep else 0


if __name__ == "__main__":
    sys.exit(main())
