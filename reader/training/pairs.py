"""Reads labelled pairs of statements, in the format of LABELS.md."""

from dataclasses import dataclass

from .labels import LabelError

LINKS = ["unrelated", "same", "updates", "closes", "corrects"]


@dataclass(frozen=True)
class Pair:
    earlier: str
    later: str
    link: str


def parse_group(block: str) -> list[Pair]:
    first, *rest = block.split("\n")
    if not first.startswith("< ") or not rest:
        raise LabelError(f"{first[:60]!r} is not an earlier statement with later ones under it")
    pairs = []
    for line in rest:
        link, _, later = line.partition("> ")
        if link not in LINKS or not later.strip():
            raise LabelError(f"{line[:60]!r} is not a known link with a statement")
        pairs.append(Pair(first[2:].strip(), later.strip(), link))
    return pairs
