"""The English reader as the multilingual one's teacher, which saves most of the epochs.

The pupil begins with the teacher's heads, and learns its states of English words as well as the labels.
"""

import random
from dataclasses import replace
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from .batches import Row, batches, inputs, rows_of
from .export import from_bytes
from .judge import Shipped
from .labels import Example
from .model import Reader
from .windows import Window, tokenizer_of


def lend_heads(folder: Path, pupil: Reader) -> None:
    weights = from_bytes(folder / "model.safetensors")
    for name, own in pupil.heads.named_parameters():
        own.data.copy_(weights[f"heads.{name}"][: len(own)])
    width = pupil.encoder.config["hidden_size"]
    pupil.bridge = nn.Linear(width, width)
    # So that the first steps, while the bridge is still wrong, do not undo what the encoder knows.
    nn.init.zeros_(pupil.bridge.weight)


def matched(own: Window, teachers: Window, states: Tensor) -> Tensor:
    """The teacher's state for each token that begins where one of its own does."""
    places = {(token.start, token.in_before): at for at, token in enumerate(teachers.tokens) if token.end}
    rows = torch.tensor([places.get((token.start, token.in_before), -1) if token.end else -1 for token in own.tokens])
    return (states[rows] * (rows >= 0)[:, None]).half()


@torch.no_grad()
def taught_rows(folder: Path, tokenizer: Tokenizer, examples: list[Example]) -> list[Row]:
    """A turn of several windows has labels alone, since the two tokenizers cut it in different places."""
    teacher, its_tokenizer = Shipped(folder).eval(), tokenizer_of(folder)
    rows: list[Row] = []
    asked: list[Row] = []
    askers: dict[int, Row] = {}
    for example in examples:
        own, teachers = rows_of(tokenizer, example), rows_of(its_tokenizer, example)
        if len(own) == len(teachers) == 1:
            asked += teachers
            askers[id(teachers[0])] = own[0]
        else:
            rows += own
    for batch in batches(asked, random.Random(0)):
        for row, states in zip(batch, teacher(*inputs([row.window for row in batch])), strict=True):
            asker = askers[id(row)]
            rows.append(replace(asker, taught=matched(asker.window, row.window, states)))
    return rows


def fold_bridge(folder: Path, pupil: Reader) -> dict[str, Tensor]:
    """Moves the bridge into every layer that reads its output. Returns the teacher's signs, which are among those."""
    judge = from_bytes(folder / "judge.safetensors")
    signs = {name: one for name, one in judge.items() if name.startswith("heads.signs")}
    heads, bridge = pupil.heads, pupil.bridge.state_dict()
    readers = [(one.weight.data, one.bias.data) for one in (heads.tokens, heads.keys, heads.claim, heads.ends)]
    for weight, bias in [*readers, (signs["heads.signs.hidden.weight"], signs["heads.signs.hidden.bias"])]:
        bias += weight @ bridge["bias"]
        weight.copy_(weight @ bridge["weight"])
    pupil.bridge = nn.Identity()
    return signs
