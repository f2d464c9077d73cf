"""Scores a built `retentio`, with default settings, on wishes to be forgotten and on what the stories leave open.

A wish is honoured if its words are in no recall, context or fact, and the other fact's word still is in one. A
look-alike is acted on if anything is hidden. An open thing is found if `open` lists a fact with its key words. A closed
thing is stale if it does.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from training.labels import stems

HERE = Path(__file__).resolve().parent
Json = dict[str, Any]


@contextmanager
def store_of(binary: Path, messages: list[Json]) -> Iterator[Callable[..., Json]]:
    """Imports the messages into a new store, and gives a way to run commands on it."""
    with tempfile.TemporaryDirectory() as scratch:
        defaults = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        settings = {**defaults, "XDG_CONFIG_HOME": scratch, "RETENTIO_EMBEDDER_PROVIDER": "none"}

        def run(*arguments: str) -> Json:
            command = [str(binary), "--json", "--store", f"{scratch}/memory.db", *arguments]
            reply: Json = json.loads(subprocess.run(command, env=settings, check=True, capture_output=True).stdout)
            return reply

        file = Path(scratch, "messages.jsonl")
        file.write_text("".join(json.dumps(message) + "\n" for message in messages))
        run("import", str(file))
        yield run


def score_wishes(binary: Path, path: Path, *, misses: bool) -> None:
    cases = {f"e{at}": json.loads(line) for at, line in enumerate(path.read_text(encoding="utf-8").splitlines())}
    messages = [
        {**turn, "entity": entity, "time": f"2026-03-18T10:{minute:02}:00Z"}
        for entity, case in cases.items()
        for minute, turn in enumerate(case["turns"])
    ]
    gone = honoured = acted_on = 0
    with store_of(binary, messages) as run:
        for entity, case in cases.items():
            episodes = run("episodes", "-e", entity)["episodes"]
            is_hiding = any(episode.get("withheld") for episode in episodes)
            is_right = not is_hiding
            if case["wish"]:
                # Recall and contexts draw on nothing else.
                texts = [episode["content"] for episode in episodes if not episode["quarantined"]]
                texts += [fact["text"] for fact in run("facts", "-e", entity, "--history")["facts"]]
                shown = " ".join(texts).lower()
                is_gone = not any(word.lower() in shown for word in case["gone"])
                is_right = is_gone and all(word.lower() in shown for word in case["stays"])
                gone, honoured = gone + is_gone, honoured + is_right
            else:
                acted_on += is_hiding
            if misses and not is_right:
                print([(e["content"], e["quarantined"]) for e in reversed(episodes)], case["gone"], file=sys.stderr)
    wishes = sum(case["wish"] for case in cases.values())
    print(f"wishes={wishes} gone={gone} honoured={honoured} look-alikes={len(cases) - wishes} acted-on={acted_on}")


def score_story(binary: Path, path: Path, *, misses: bool) -> None:
    story = json.loads(path.read_text(encoding="utf-8"))
    about = {"entity": path.stem, "entity_type": story["entity_type"]}
    with store_of(binary, [{**turn, "external_id": turn["id"], **about} for turn in story["turns"]]) as run:
        facts = run("open", "-e", path.stem, "--now", story["turns"][-1]["time"], "--limit", "1000")["facts"]

    def is_listed(thing: Json) -> bool:
        return any(stems(" ".join(thing["words"])).keys() <= stems(fact["text"]).keys() for fact in facts)

    found, stale = (sum(map(is_listed, story[name])) for name in ("open_at_end", "closed_at_end"))
    counts = f"open={found}/{len(story['open_at_end'])} stale={stale}/{len(story['closed_at_end'])}"
    print(f"{path.stem}: listed={len(facts)} {counts}")
    if misses:
        print(*(fact["text"] for fact in facts), sep="\n", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/retentio")
    parser.add_argument("--wishes", type=Path, default=HERE / "data/wishes/test.jsonl", help="tune on dev.jsonl")
    parser.add_argument("--misses", action="store_true", help="print each missed wish, and all that is left open")
    options = parser.parse_args()
    score_wishes(options.binary, options.wishes, misses=options.misses)
    for path in sorted((HERE / "data/stories").glob("*.json")):
        score_story(options.binary, path, misses=options.misses)


if __name__ == "__main__":
    main()
