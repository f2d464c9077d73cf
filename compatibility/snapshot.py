"""A snapshot is a sorted list of lines, each a promise that can only be added to.

One kind of line is no promise but a demand on callers: `OWNER requires SOMETHING`. A demand may be dropped, and may
come with a new owner, but a new one on an owner that is already promised breaks the programs that use it.

It compares text, so it cannot tell a harmless change of a line from a harmful one, and calls both a break.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

DEMAND = " requires "


@dataclass(frozen=True)
class Difference:
    breaks: list[str]
    unrecorded: list[str]


def compare(recorded: set[str], present: set[str]) -> Difference:
    breaks, unrecorded = [], []
    for line in sorted(recorded - present):
        if DEMAND in line:
            unrecorded.append(f"- {line}")
        else:
            breaks.append(f"- {line}")
    for line in sorted(present - recorded):
        if DEMAND in line and line.partition(DEMAND)[0] in recorded:
            breaks.append(f"+ {line}")
        else:
            unrecorded.append(f"+ {line}")
    return Difference(breaks, unrecorded)


def check(file: Path, lines: Iterable[str], record: bool) -> Difference:
    """What differs from the file. With `record` it is written anew, unless that would hide a break."""
    present = set(lines)
    owners = {line.partition(DEMAND)[0] for line in present}
    assert present and owners <= present, f"{file.name}: no lines, or a demand with no line for its owner"
    difference = compare(set(file.read_text("utf-8").splitlines()) if file.exists() else set(), present)
    if difference.breaks or not record:
        return difference
    file.write_text("".join(f"{line}\n" for line in sorted(present)), "utf-8", newline="\n")
    return Difference([], [])
