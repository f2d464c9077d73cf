"""Reads labelled pairs of statements, in the format of LABELS.md."""

import random
import re
from dataclasses import dataclass, replace

from .labels import LabelError

LINKS = ["unrelated", "same", "updates", "closes", "drops", "corrects", "forgets"]


@dataclass(frozen=True)
class Pair:
    #: Empty if the later statement is judged alone.
    earlier: str
    later: str
    link: str
    just_said: bool = False


def parse_group(block: str) -> list[Pair]:
    """Its pairs and, of siblings, each linked statement against one that it leaves standing."""
    siblings = [parse_one(one) for one in re.split(r"\n(?=<)", block)]
    chance, pairs = random.Random(block), [pair for one in siblings for pair in one]
    for pair in [pair for pair in pairs if pair.link != "unrelated" and len(siblings) > 1]:
        other = chance.choice([one[0] for one in siblings if pair not in one] or [pair])
        pairs += [replace(other, later=pair.later, link="unrelated")] if other.earlier != pair.earlier else []
    return pairs


def parse_one(block: str) -> list[Pair]:
    first, *rest = block.split("\n")
    marker, _, earlier = first.partition(" ")
    if marker not in ("<", "<<") or not rest:
        raise LabelError(f"{first[:60]!r} is not an earlier statement with later ones under it")
    pairs = []
    for line in rest:
        link, _, later = line.partition("> ")
        if link not in LINKS or not later.strip():
            raise LabelError(f"{line[:60]!r} is not a known link with a statement")
        pairs.append(Pair("" if earlier == "-" else earlier.strip(), later.strip(), link, marker == "<<"))
    return pairs
