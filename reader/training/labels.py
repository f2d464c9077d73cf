"""Reads labelled turns, in the format of LABELS.md."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

LABELS = """name age birthday is lives_in comes_from is_in speaks has_family has_contact has_pet owns allergic_to
has_condition takes_medication diet likes dislikes fears prefers favourite consumes follows practises habit works_at
occupation studies education member_of works_on uses built_with prefers_contact_channel plan account_status detail rule
decision to_do plans goal problem tried spent logged event note claim forget""".split()  # noqa: SIM905
FLAGS = ["ends", "not", "wrong", "corrects", "temporary", "personal", "project", "worked", "failed"]
PARTIES = ["-", "we", "they", "you"]
#: The labels that are stored as a note, or not at all.
UNTYPED = {"note", "tried", "claim", "forget"}
#: The letters of scripts that put no space between words: Thai and its neighbours, then Chinese and Japanese.
UNSPACED = r"[\u0e00-\u0eff\u2e80-\u9fff]"
ROLES = {">": "user", "note>": "note", "assistant>": "assistant"}
NEEDS_TOPIC = {"detail", "favourite", "habit", "has_contact"}
TAKES_TOPIC = NEEDS_TOPIC | {
    "has_family",
    "has_pet",
    "takes_medication",
    "prefers",
    "rule",
    "decision",
    "spent",
    "logged",
}


class LabelError(ValueError):
    """An example breaks the format."""


@dataclass(frozen=True)
class Span:
    """Characters of the turn, or of the turn before."""

    start: int
    end: int
    in_before: bool = False


@dataclass(frozen=True)
class Label:
    name: str
    subject: str | Span
    object: Span
    topic: Span | None = None
    time: Span | None = None
    flags: frozenset[str] = frozenset()


@dataclass
class Example:
    text: str
    before: str = ""
    role: str = "user"
    labels: list[Label] = field(default_factory=list)
    #: The file that it came from, without its ending.
    source: str = ""

    def words(self, span: str | Span | None) -> str:
        if not isinstance(span, Span):
            return span or ""
        return (self.before if span.in_before else self.text)[span.start : span.end]


def stems(text: str) -> Counter[str]:
    """Where words are not spaced, each letter counts as one."""
    words = re.findall(r"[^\W_]+", re.sub(UNSPACED, r" \g<0> ", text.lower()))
    return Counter(word.removesuffix("s")[:5] for word in words if word not in {"a", "an", "the", "my", "our", "their"})


def same_words(one: str, other: str) -> bool:
    """Half or more of the words of each are in the other, and over half of one's."""
    first, second = stems(one), stems(other)
    shared, sizes = (first & second).total(), (first.total(), second.total())
    return 2 * shared >= max(sizes) and 2 * shared > min(sizes)


def occurrences(words: str, text: str) -> list[tuple[int, int]]:
    """Where the words stand, whole if they ever do."""
    if words not in text and " ... " in words:
        first, last = words.split(" ... ", 1)
        lasts = occurrences(last, text)
        ends = ((start, next((e for s, e in lasts if s >= after), None)) for start, after in occurrences(first, text))
        # Of several beginnings with one end, the nearest is meant.
        return sorted((start, end) for end, start in {end: start for start, end in ends if end}.items())
    found = [match.span() for match in re.finditer(re.escape(words), text)]
    return [(s, e) for s, e in found if not (text[s - 1 : s].isalnum() or text[e : e + 1].isalnum())] or found


def locate(words: str, example: Example, near: int, *, placed: bool) -> Span:
    if placed and (place := re.fullmatch(r"(<?)(\d+):(\d+)", words)):
        return Span(int(place[2]), int(place[3]), bool(place[1]))
    if found := occurrences(words, example.text):
        return Span(*min(found, key=lambda span: abs(span[0] - near)))
    if found := occurrences(words, example.before):
        return Span(*found[-1], in_before=True)
    raise LabelError(f"{words!r} is not in the turn, letter for letter")


def parse_label(line: str, example: Example, *, placed: bool) -> Label:
    name, *fields = (part.strip().replace("\\n", "\n") for part in line.split(" | "))
    if name not in LABELS or len(fields) < 2 or not all(fields):
        raise LabelError(f"{line!r} is not a known label with a subject, an object and no empty field")
    subject, value, *rest = fields
    flags = frozenset(part[1:] for part in rest if part[0] == "+" and part[1:].isalpha())
    times = [part[1:] for part in rest if part[0] == "@"]
    topics = [part for part in rest if part[0] != "@" and part[1:] not in flags]
    if not flags <= set(FLAGS) or len(times) > 1 or len(topics) > (name in TAKES_TOPIC):
        raise LabelError(f"{line!r} has an unknown flag, two times, or a topic that {name} does not take")
    if name in NEEDS_TOPIC and not topics and not flags:
        raise LabelError(f"{line!r} needs a topic")
    if name == "rule" and len(flags & {"personal", "project"}) != 1:
        raise LabelError(f"{line!r} needs +personal or +project")

    # Labels come in the order of the text, so the last one tells which of several occurrences is meant.
    last = example.labels[-1].object if example.labels else None
    span = locate(value, example, last.end if last and not last.in_before else 0, placed=placed)

    def beside(words: str) -> Span:
        return locate(words, example, 0 if span.in_before else span.start, placed=placed)

    topic, time = (beside(given[0]) if given else None for given in (topics, times))
    return Label(name, subject if subject in PARTIES else beside(subject), span, topic, time, flags)


def parse(block: str, corpus: Mapping[str, Example]) -> Example | None:
    """None for a turn of a corpus that is not at hand."""
    lines = block.split("\n")
    before = lines.pop(0)[2:] if lines[0].startswith("< ") and len(lines) > 1 else ""
    mark, _, text = lines[0].partition(" ")
    if mark == "#":
        if text not in corpus:
            return None
        example = Example(corpus[text].text, corpus[text].before)
    elif mark in ROLES and text:
        example = Example(text.replace("\\n", "\n"), before.replace("\\n", "\n"), ROLES[mark])
    else:
        raise LabelError(f"{lines[0][:60]!r} is not a turn")
    for line in lines[1:]:
        example.labels.append(parse_label(line, example, placed=mark == "#"))
    return example


def blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Each example's text, with the number of its first line."""
    text, line, position = path.read_text(encoding="utf-8"), 1, 0
    for match in re.finditer(r"(?m)(?:^.*\S.*\n?)+", text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield line, match[0].strip()


def read(folder: Path, corpus: Mapping[str, Example]) -> list[Example]:
    examples = []
    for path in sorted(folder.glob("*.txt")):
        for line, block in blocks(path):
            try:
                example = parse(block, corpus)
            except LabelError as error:
                raise SystemExit(f"{path}:{line}: {error}") from None
            if example:
                example.source = path.stem
                examples.append(example)
    return examples
