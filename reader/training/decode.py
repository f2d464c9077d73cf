"""From the network's outputs to marks. `reader/decode.rs` of retentio-models does the same."""

import math
from dataclasses import dataclass

import torch
from tokenizers import Tokenizer
from torch import Tensor

from .batches import inputs
from .labels import FLAGS, LABELS, PARTIES, Example, Label, Span
from .model import IMPOSSIBLE, Reader
from .windows import Window, windows, without_code

LEAST_START = 0.02
MOST_STARTS = 48


@dataclass(frozen=True)
class Mark:
    label: Label
    #: What its calibrated probability is worked out from.
    evidence: list[float]


def allowed_ends(window: Window, start: int) -> Tensor:
    """A span ends with a word, and stays within one stretch of one text and within one line."""
    tokens, allowed = window.tokens, torch.zeros(len(window.tokens), dtype=torch.bool)
    for at in range(start, len(tokens) - 1):
        following = tokens[at + 1]
        is_last = following.in_before != tokens[at].in_before or following.start < tokens[at].end
        is_last |= following.starts_line or not following.end
        allowed[at] = is_last or following.starts_word
        if is_last:
            break
    return allowed


def best(scores: Tensor, allowed: Tensor) -> tuple[int, float]:
    """The likeliest place or choice, and its log probability."""
    allowed = torch.nn.functional.pad(allowed, (0, len(scores) - len(allowed)), value=True)
    value, place = scores.masked_fill(~allowed, IMPOSSIBLE).log_softmax(0).max(0)
    return int(place), float(value)


def log_sigmoid(logit: float) -> float:
    return min(logit, 0) - math.log1p(math.exp(-abs(logit)))


def marks_of(reader: Reader, window: Window, states: Tensor) -> list[Mark]:
    tokens, heads, count = window.tokens, reader.heads, len(LABELS)
    logits, keys = heads.tokens(states), heads.keys_of(states)[None]
    words = torch.tensor([token.starts_word for token in tokens])
    may_start = words & torch.tensor([at >= window.first or token.in_before for at, token in enumerate(tokens)])
    likely = ((logits[:, :count].sigmoid() >= LEAST_START) & may_start[:, None]).nonzero().tolist()

    def span(first: int, last: int) -> Span:
        return Span(tokens[first].start, tokens[last].end, tokens[first].in_before)

    marks = []
    for start, label in sorted(likely, key=lambda at: -logits[at[0], at[1]])[:MOST_STARTS]:
        scores, flags = heads.of_claims(states[[start]], keys, torch.tensor([start]), torch.tensor([label]))
        end, end_doubt = best(scores[0][0], allowed_ends(window, start))
        parts: list[Span | int] = []
        doubts = []
        for part, found in enumerate(scores[1:]):
            first, doubt = best(found[0], words)
            doubts.append(doubt)
            if first >= len(tokens):
                parts.append(first - len(tokens))
                continue
            ends = heads.of_ends(part, states[[first]], keys, torch.tensor([first]))
            parts.append(span(first, best(ends[0], allowed_ends(window, first))[0]))
        subject = PARTIES[parts[0]] if isinstance(parts[0], int) else parts[0]
        topic, time = (part if isinstance(part, Span) else None for part in parts[1:])
        raised = frozenset(flag for flag, logit in zip(FLAGS, flags[0], strict=True) if logit > 0)
        inside = float(logits[start : end + 1, count + label].mean())
        rival = float(logits[start : end + 1, count:-1].mean(0).index_fill(0, torch.tensor(label), IMPOSSIBLE).max())
        polarity = sum(log_sigmoid(abs(float(logit))) for logit in flags[0, :3])
        start_logit = float(logits[start, label])
        evidence = [log_sigmoid(start_logit), log_sigmoid(-start_logit), log_sigmoid(inside), log_sigmoid(-inside)]
        evidence += [log_sigmoid(-rival), end_doubt, doubts[0], doubts[1], polarity]
        marks.append(Mark(Label(LABELS[label], subject, span(start, end), topic, time, raised), evidence))
    return marks


def overlaps(one: Span, other: Span) -> bool:
    return one.in_before == other.in_before and one.start < other.end and other.start < one.end


@torch.no_grad()
def read(reader: Reader, tokenizer: Tokenizer, example: Example) -> list[Mark]:
    """Of overlapping objects with one label, the one with the likeliest start stays."""
    kept: list[Mark] = []
    for window in windows(tokenizer, without_code(example.text), example.before, example.role):
        for mark in marks_of(reader, window, reader.states(*inputs([window]))[0]):
            if not any(o.label.name == mark.label.name and overlaps(o.label.object, mark.label.object) for o in kept):
                kept.append(mark)
    return kept
