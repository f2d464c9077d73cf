"""The commands and flags, as the help shows them. It does not show which flags need or exclude one another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

SECTION = re.compile(r"^(\w[\w ]*):\n((?:(?:  .*)?\n)+)", re.MULTILINE)
ENTRY = re.compile(r"^ {2,6}(?=\S)", re.MULTILINE)
FLAG = re.compile(r"(?:(-\w), )?(--[\w-]+)( <)?")
# A default of several words is a description, or a prompt.
NOTE = re.compile(r"\[(default|env): ([^\s=\]]+)=?\]")
VALUES = re.compile(r"\[possible values: (.*?)\]")


def lines(help_of: Callable[[Sequence[str]], str], command: Sequence[str] = ()) -> Iterator[str]:
    name, text = " ".join(["retentio", *command]), help_of(command)
    usage = next(line for line in text.splitlines() if line.startswith("Usage: "))
    yield name
    for word in usage.split():
        if word.startswith("--") or word == "<COMMAND>" or "|--" in word:
            yield f"{name} requires {word}"
    for heading, body in SECTION.findall(text + "\n"):
        entries = ENTRY.split(body)[1:]
        if heading == "Commands":
            for word in {entry.split()[0] for entry in entries} - {"help"}:
                yield from lines(help_of, [*command, word])
        elif heading == "Arguments":
            yield from _arguments(name, entries)
        elif heading != "Global options" or not command:
            yield from _flags(name, entries)


def _arguments(command: str, entries: Sequence[str]) -> Iterator[str]:
    for place, entry in enumerate(entries, 1):
        written = entry.split()[0]
        yield from _with_notes(f"{command} argument {place}", entry)
        if written.endswith("..."):
            yield f"{command} argument {place} repeats"
        if written.startswith("<"):
            yield f"{command} requires argument {place}"


def _flags(command: str, entries: Sequence[str]) -> Iterator[str]:
    for entry in entries:
        flag = FLAG.match(entry)
        if not flag or flag[2] == "--help":
            continue
        short, long, has_value = flag.groups()
        yield from _with_notes(f"{command} {long}{' VALUE' if has_value else ''}", entry)
        if short:
            yield f"{command} {long} is also {short}"


def _with_notes(name: str, entry: str) -> Iterator[str]:
    yield name
    yield from (f"{name} has the {kind} {value}" for kind, value in NOTE.findall(entry))
    yield from (f"{name} can be {value}" for values in VALUES.findall(entry) for value in values.split(", "))
