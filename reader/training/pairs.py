"""Reads labelled pairs of statements, in the format of LABELS.md."""

from dataclasses import dataclass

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
