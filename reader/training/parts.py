"""Which turns are trained on, and which are kept to calibrate on."""

import json
import lzma
import zlib
from pathlib import Path

from . import labels
from .labels import Example

#: One turn in so many is kept out of training.
HELD_OUT = 16


def read_corpus(path: Path | None) -> dict[str, Example]:
    if not path:
        return {}
    with lzma.open(path, "rt", encoding="utf-8") if path.suffix == ".xz" else path.open(encoding="utf-8") as lines:
        return {turn["id"]: Example(turn["text"], turn["before"]) for turn in map(json.loads, lines)}


def training_and_held(data: Path, corpus: Path | None) -> tuple[list[Example], list[Example]]:
    return divided(labels.read(data / "train", {}) + labels.read(data / "public", read_corpus(corpus)))


def divided(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    is_held = [zlib.crc32(example.text.encode()) % HELD_OUT == 0 for example in examples]
    training, held = ([e for e, its in zip(examples, is_held, strict=True) if its == side] for side in (False, True))
    return training, held


def language_of(example: Example) -> str:
    """Of a turn of data/languages, whose files' names begin with it."""
    return example.source[:2]
