"""Scores a built `retentio`, with default settings, on the test part and on the stories. Standard library only.

A typed fact is right if a label has its predicate, subject and polarity, and the same words for its object.
A thing in a story is noted if the facts from its turns hold all its key words.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from training import labels, parts
from training.labels import UNTYPED, Example, Label, Span, same_words, stems

HERE = Path(__file__).resolve().parent
HEALTH = {"allergic_to", "has_condition", "takes_medication"}
#: The predicates that a label is stored as, besides its own name.
STORED = {
    "is": {"marital_status"},
    "has_family": {"knows", "has_partner"},
    "has_contact": {"knows"},
    "practises": {"plays"},
    "habit": {"frequency"},
    "detail": {"amount", "count", "schedule", "status"},
    "logged": {"event"},
}
Json = dict[str, Any]


def claims_of(binary: Path, messages: list[Json], language: str = "english") -> dict[tuple[str, str], list[Json]]:
    """Imports the messages into a new store, and returns the claims of each, by its entity and id."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "messages.jsonl")
        file.write_text("".join(json.dumps(message) + "\n" for message in messages))
        defaults = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        # Facts do not depend on the embedder, which would take as long again.
        settings = {**defaults, "XDG_CONFIG_HOME": scratch, "RETENTIO_EMBEDDER_PROVIDER": "none"}
        settings["RETENTIO_LANGUAGE"] = language
        command = [str(binary), "--store", f"{scratch}/memory.db"]
        subprocess.run([*command, "import", str(file)], env=settings, check=True, stdout=subprocess.DEVNULL)
        exported = subprocess.run([*command, "export"], env=settings, check=True, stdout=subprocess.PIPE).stdout
    episodes = (line for line in map(json.loads, exported.splitlines()) if line["type"] == "episode")
    return {(e["entity"], e["external_id"]): [it["claim"] for it in e["assertions"] if is_read(it)] for e in episodes}


def is_read(assertion: Json) -> bool:
    """Links and cues are no claims of the reader's."""
    return "link" not in assertion and assertion["claim"]["confidence"] > 0


def has_value(claim: Json, label: Label, example: Example) -> bool:
    value, topic = example.words(label.object), example.words(label.topic)
    if claim["predicate"] == "pet_name":
        return label.name == "has_pet" and same_words(claim["object"], topic)
    if claim["predicate"] != label.name and claim["predicate"] not in STORED.get(label.name, ()):
        return False
    if claim["predicate"] == "frequency":
        return same_words(claim["object"], topic)
    # A date is spelled out, and a count or a quantity has its topic's words too.
    is_its_date = claim["predicate"] == "schedule" and value in claim["quote"] and same_words(claim["topic"], topic)
    return is_its_date or same_words(claim["object"], value) or same_words(claim["object"], f"{value} {topic}")


def says(claim: Json, label: Label, example: Example, entity: str) -> bool:
    if isinstance(label.subject, Span):
        has_subject = same_words(claim["subject"].removeprefix(f"{entity}'s "), example.words(label.subject))
    else:
        has_subject = claim["subject"] == ("assistant" if label.subject == "you" else entity)
    ends = "ends" in label.flags
    polarity = (ends, not ends and bool(label.flags & {"not", "wrong"}))
    return (
        has_subject and polarity == (claim["effect"] == "ends", claim["negated"]) and has_value(claim, label, example)
    )


def score_turns(binary: Path, examples: list[Example], language: str, *, misses: bool) -> None:
    # The product reads only a few sentences of an assistant's turn.
    turns = {f"e{number}": example for number, example in enumerate(examples) if example.role != "assistant"}
    messages = []
    for entity, example in turns.items():
        said = [("before", "assistant" if set("?？") & set(example.before) else example.role, example.before)]
        for id_, role, text in [*said, ("turn", example.role, example.text)]:
            message = {"entity": entity, "external_id": id_, "role": role, "content": text, "session": "s"}
            messages += [{**message, "time": "2026-03-18T10:00:00Z"}] if text else []
    claims = claims_of(binary, messages, language)
    results: dict[str, list[bool]] = defaultdict(list)
    for entity, example in turns.items():
        found = claims[entity, "turn"]
        typed = [claim for claim in found if claim["predicate"] != "note"]
        wanted = [label for label in example.labels if label.name not in UNTYPED]
        wrong = [claim for claim in typed if not any(says(claim, label, example, entity) for label in wanted)]
        missed = [label for label in wanted if not any(says(claim, label, example, entity) for claim in typed)]
        results["precision"] += [claim not in wrong for claim in typed]
        results["recall"] += [label not in missed for label in wanted]
        results["health-recall"] += [label not in missed for label in wanted if label.name in HEALTH]
        results["health-precision"] += [claim not in wrong for claim in typed if claim["predicate"] in HEALTH]
        results["quiet"] += [] if example.labels else [not found]
        if misses and (wrong or missed or found and not example.labels):
            print(f"\n{example.role}> {example.text!r}", file=sys.stderr)
            for claim in wrong if example.labels else found:
                print(
                    "  wrong:", *(claim[part] for part in ("subject", "predicate", "text")), sep=" | ", file=sys.stderr
                )
            for label in missed:
                print(
                    "  missed:",
                    label.name,
                    *map(example.words, (label.subject, label.object)),
                    *label.flags,
                    sep=" | ",
                    file=sys.stderr,
                )
    print(
        f"turns={len(turns)}", *(f"{name}={100 * sum(rows) / max(1, len(rows)):.1f}" for name, rows in results.items())
    )


def score_story(binary: Path, path: Path, *, misses: bool) -> None:
    story = json.loads(path.read_text(encoding="utf-8"))
    claims = claims_of(
        binary,
        [
            {**turn, "external_id": turn["id"], "entity": path.stem, "entity_type": story["entity_type"]}
            for turn in story["turns"]
        ],
    )
    noted = 0
    for thing in story["to_note"]:
        texts = " ".join(claim["text"] for turn in thing["turns"] for claim in claims[path.stem, turn])
        is_noted = stems(" ".join(thing["words"])).keys() <= stems(texts).keys()
        noted += is_noted
        if misses and not is_noted:
            print(thing["what"], thing["words"], "|", texts, file=sys.stderr)
    print(f"{path.stem}: things={len(story['to_note'])} noted={100 * noted / len(story['to_note']):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/retentio")
    parser.add_argument("--data", type=Path, default=HERE / "data")
    parser.add_argument("--held", action="store_true", help="score the turns kept for calibration, and tune on those")
    parser.add_argument("--misses", action="store_true", help="print each mistake")
    parser.add_argument("--multilingual", action="store_true", help="score that reader, in English and each language")
    options = parser.parse_args()
    language = "multilingual" if options.multilingual else "english"
    if options.multilingual:
        others = labels.read(options.data / "languages" / ("train" if options.held else "test"), {})
        for code, own in itertools.groupby(parts.divided(others)[1] if options.held else others, parts.language_of):
            print(code, end=": ")
            score_turns(options.binary, list(own), language, misses=options.misses)
    if options.held:
        score_turns(options.binary, parts.training_and_held(options.data, None)[1], language, misses=options.misses)
        return
    score_turns(options.binary, labels.read(options.data / "test", {}), language, misses=options.misses)
    for path in [] if options.multilingual else sorted((options.data / "stories").glob("*.json")):
        score_story(options.binary, path, misses=options.misses)


if __name__ == "__main__":
    main()
