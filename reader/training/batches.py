"""From labelled turns to padded batches and their loss, with the variations that training adds."""

import random
from dataclasses import dataclass, replace
from itertools import accumulate

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from .labels import FLAGS, LABELS, PARTIES, Example, Label, Span
from .model import IMPOSSIBLE, PARTS, Heads, Reader, dropout
from .windows import Window, windows, without_code

BATCH_TOKENS = 1100
#: The weight of a teacher's states beside the labels.
TEACHING = 1.0
#: Marks a target that no loss is taken of.
UNKNOWN = -100


@dataclass(frozen=True)
class Target:
    """A label as places among a window's tokens. A negative start is a choice: -1 for the first."""

    label: int
    object: tuple[int, int]
    parts: list[tuple[int, int]]
    flags: list[bool]


@dataclass(frozen=True)
class Row:
    window: Window
    targets: list[Target]
    #: The states that a teacher has of the same words, with zeros for a token that it has no match for.
    taught: Tensor | None = None


def places(window: Window, span: Span) -> tuple[int, int] | None:
    """The first and last token of the words that a span touches. Tokens that are read come before those of context."""
    tokens = window.tokens

    def is_in(at: int) -> bool:
        token = tokens[at]
        return token.in_before == span.in_before and span.start < token.end and token.start < span.end

    found = [*filter(is_in, range(window.first, len(tokens)))] or [*filter(is_in, range(window.first))]
    if not found:
        return None
    first, last = found[0], found[-1]
    while first > 1 and not tokens[first].starts_word:
        first -= 1
    while not tokens[last + 1].starts_word and tokens[last + 1].end:
        last += 1
    return first, last


def target(window: Window, label: Label, *, is_first: bool) -> Target | None:
    found = places(window, label.object)
    if not found or not (found[0] >= window.first or (label.object.in_before and is_first)):
        return None

    def part(given: str | Span | None) -> tuple[int, int]:
        if isinstance(given, Span):
            return places(window, given) or (UNKNOWN, UNKNOWN)
        return -1 - (PARTIES.index(given) if given else 0), UNKNOWN

    parts = [part(given) for given in (label.subject, label.topic, label.time)]
    return Target(LABELS.index(label.name), found, parts, [flag in label.flags for flag in FLAGS])


def rows_of(tokenizer: Tokenizer, example: Example) -> list[Row]:
    found = windows(tokenizer, without_code(example.text), example.before, example.role)
    return [
        Row(window, [one for label in example.labels if (one := target(window, label, is_first=not index))])
        for index, window in enumerate(found)
    ]


def joined(first: Example, second: Example, gap: str) -> Example:
    shift = len(first.text) + len(gap)

    def moved(span: Span) -> Span:
        return Span(span.start + shift, span.end + shift)

    labels = [
        Label(
            label.name,
            moved(label.subject) if isinstance(label.subject, Span) else label.subject,
            moved(label.object),
            label.topic and moved(label.topic),
            label.time and moved(label.time),
            label.flags,
        )
        for label in second.labels
    ]
    return replace(first, text=first.text + gap + second.text, labels=first.labels + labels)


def varied(examples: list[Example], chance: random.Random) -> list[Example]:
    """The examples in a new order: some run together, some after an unrelated question, some in lower case."""
    questions = [example.before for example in examples if example.before.endswith(("?", "？"))]
    result: list[Example] = []
    open_ends: dict[tuple[str, bool], int] = {}
    for original in chance.sample(examples, len(examples)):
        example = original
        if chance.random() < 0.12 and len(example.text.lower()) == len(example.text):
            example = replace(example, text=example.text.lower())
        # A quotation, a speaker's name or a pasted text would take in whatever came after it.
        is_plain = not example.before and not set(example.text) & set('":\n<“«„「：') and len(example.text) < 300
        kind = (example.role, example.source == "public")
        if is_plain and kind in open_ends and chance.random() < 0.15:
            at = open_ends[kind]
            gap = " " if result[at].text[-1] in ".!?。！？" else chance.choice([". ", ". ", "\n"])
            result[at] = joined(result[at], example, gap)
            continue
        if is_plain and chance.random() < 0.15:
            open_ends[kind] = len(result)
        if not example.before and example.role == "user" and len(example.text) > 40 and chance.random() < 0.15:
            example = replace(example, before=chance.choice(questions))
        result.append(example)
    return result


def batches(rows: list[Row], chance: random.Random) -> list[list[Row]]:
    """Rows of like length go together, so that little is padding."""
    found: list[list[Row]] = [[]]
    for row in sorted(rows, key=lambda row: len(row.window.tokens) * chance.uniform(0.93, 1.07)):
        if (len(found[-1]) + 1) * len(row.window.tokens) > BATCH_TOKENS:
            found.append([])
        found[-1].append(row)
    chance.shuffle(found)
    return found


def padded(rows: list[list[int]]) -> Tensor:
    length = max(map(len, rows))
    return torch.tensor([row + [0] * (length - len(row)) for row in rows])


def inputs(batch: list[Window]) -> tuple[Tensor, Tensor, Tensor]:
    ids = padded([[token.id for token in window.tokens] for window in batch])
    present = padded([[1] * len(window.tokens) for window in batch]).bool()
    return ids, padded([window.types() for window in batch]), present


def token_targets(batch: list[Row], length: int) -> Tensor:
    wanted = torch.zeros(len(batch), length, 2 * len(LABELS) + 1)
    for row, (window, targets) in enumerate((one.window, one.targets) for one in batch):
        sentences = list(accumulate(token.starts_sentence for token in window.tokens))
        for one in targets:
            start, end = one.object
            wanted[row, start, one.label] = 1
            wanted[row, start : end + 1, len(LABELS) + one.label] = 1
            sentence = sentences[max(start, window.first)]
            wanted[row, sentences.index(sentence) : sum(other <= sentence for other in sentences), -1] = 1
    return wanted


def loss(reader: Reader, batch: list[Row], *, in_bfloat16: bool) -> Tensor:
    ids, types, present = inputs([row.window for row in batch])
    with torch.autocast("cpu", torch.bfloat16, enabled=in_bfloat16):
        states = reader.states(ids, types, present)
    states = states.float()
    labelled = label_loss(reader.heads, batch, dropout(states, training=reader.training), types, present)
    return labelled + TEACHING * distance_from_teacher(batch, states)


def distance_from_teacher(batch: list[Row], states: Tensor) -> Tensor:
    """Each token's squared error, as a share of the size of the teacher's state."""
    wanted = torch.zeros_like(states)
    for at, row in enumerate(batch):
        if row.taught is not None:
            wanted[at, : len(row.taught)] = row.taught
    sizes = wanted.square().sum(-1)
    return ((states - wanted).square().sum(-1) * (sizes > 0) / sizes.clamp(min=1)).sum()


def label_loss(heads: Heads, batch: list[Row], states: Tensor, types: Tensor, present: Tensor) -> Tensor:
    length = states.shape[1]
    weights = torch.tensor([1.0] * len(LABELS) + [0.25] * len(LABELS) + [0.1]) * present[:, :, None]
    weights[:, :, -1] *= types & 4 > 0
    wanted = token_targets(batch, length)
    total = functional.binary_cross_entropy_with_logits(heads.tokens(states), wanted, weights, reduction="sum")

    claims = [(row, one) for row, its in enumerate(batch) for one in its.targets]
    if not claims:
        return total
    rows, labels = torch.tensor([[row, one.label] for row, one in claims]).T
    starts, ends = torch.tensor([one.object for _, one in claims]).T
    parts = torch.tensor([one.parts for _, one in claims])
    keys = heads.keys_of(states).index_select(0, rows)
    scores, flags = heads.of_claims(states[rows, starts], keys, starts, labels)
    absent = ~present[rows]

    def pointer_loss(found: Tensor, right: Tensor, earliest: Tensor | None) -> Tensor:
        ruled_out = absent if earliest is None else absent | (torch.arange(length) < earliest[:, None])
        ruled_out = functional.pad(ruled_out, (0, found.shape[1] - length))
        return functional.cross_entropy(found.masked_fill(ruled_out, IMPOSSIBLE), right, reduction="sum")

    total = total + 0.5 * pointer_loss(scores[0], ends, starts)
    for part in range(PARTS):
        first, last = parts[:, part].T
        chosen = torch.where((first < 0) & (first != UNKNOWN), length - 1 - first, first)
        first = first.clamp(min=0)
        total = total + 0.5 * pointer_loss(scores[1 + part], chosen, None)
        total = total + 0.3 * pointer_loss(heads.of_ends(part, states[rows, first], keys, first), last, first)
    flagged = torch.tensor([one.flags for _, one in claims]).float()
    return total + functional.binary_cross_entropy_with_logits(flags, flagged, reduction="sum")
