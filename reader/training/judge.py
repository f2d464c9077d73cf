"""The judge's networks. All three are built on the reader as it ships, which they leave as it is.

`Judge` says how a later statement bears on an earlier one. It is the reader's encoder with a low-rank change to each
dense layer. `Gist` finds the statements that are worth judging together. `Signs` says which sentences to try at all.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from .batches import padded
from .export import from_bytes
from .model import Layer, dropout
from .pairs import LINKS, Pair
from .windows import tokens_of

RANK = 24
#: The most tokens that are read of each statement.
LONGEST = 64
GIST = 128
HIDDEN = 96


class Adapted(nn.Module):
    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(RANK, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, base.out_features))

    def forward(self, states: Tensor) -> Tensor:
        result: Tensor = self.base(states) + functional.linear(states, self.down) @ self.up
        return result


class Shipped(nn.Module):
    """The reader's encoder, from the files that are built into the binary."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text())["encoder"]
        weights = from_bytes(folder / "model.safetensors")
        self.width: int = config["hidden_size"]
        self.words = weights["embeddings.word_embeddings.weight"]
        self.positions = weights["embeddings.position_embeddings.weight"]
        self.types = nn.Parameter(weights["embeddings.token_type_embeddings.weight"].clone())
        self.norm = nn.LayerNorm(self.width, eps=1e-12)
        self.norm.load_state_dict({kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        shape = (self.width, config["intermediate_size"], config["num_attention_heads"])
        self.layers = [Layer(*shape) for _ in range(config["num_hidden_layers"])]
        self.stack = nn.ModuleList(self.layers)
        for index, layer in enumerate(self.layers):
            for name, tensor in layer.bert_names().items():
                tensor.copy_(weights[f"encoder.layer.{index}.{name}"])
        self.requires_grad_(requires_grad=False)

    def forward(self, ids: Tensor, types: Tensor, present: Tensor) -> Tensor:
        states: Tensor = self.norm(
            self.words[ids] + functional.embedding(types, self.types) + self.positions[: ids.shape[1]]
        )
        for layer in self.layers:
            states = layer(states, present[:, None, None, :])
        return states


class Head(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(width, HIDDEN), nn.Linear(HIDDEN, outputs)

    def forward(self, states: Tensor) -> Tensor:
        result: Tensor = self.output(functional.gelu(self.hidden(dropout(states, training=self.training))))
        return result


@dataclass(frozen=True)
class Sequence:
    ids: list[int]
    types: list[int]


def sequence(tokenizer: Tokenizer, pair: Pair) -> Sequence:
    """A token's type says: just said, of the later statement, a capital, and in both. `judge.rs` does the same."""
    opening, separator = (tokenizer.token_to_id(mark) for mark in ("[CLS]", "[SEP]"))
    sides = [tokens_of(tokenizer, text)[:LONGEST] for text in (pair.earlier, pair.later)]
    ids, types = [opening], [0]
    for side, tokens in enumerate(sides):
        others = {token.id for token in sides[1 - side]}
        ids += [*(token.id for token in tokens), separator]
        types += [*(4 * side + 2 * token.capital + (token.id in others) for token in tokens), 4 * side]
    return Sequence(ids, [8 * pair.just_said + kind for kind in types])


def mean(states: Tensor, present: Tensor) -> Tensor:
    return (states * present[:, :, None]).sum(1) / present.sum(1, keepdim=True)


class Judge(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.encoder = Shipped(folder)
        self.encoder.types.data = self.encoder.types.data[[at & 6 for at in range(len(self.encoder.types))]]
        self.traits = nn.Parameter(torch.zeros(4, self.encoder.width))
        self.adapters: dict[str, Adapted] = {}
        for index, layer in enumerate(self.encoder.layers):
            for part in ("attend", "mix", "widen", "narrow"):
                self.adapters[f"{index}.{part}"] = Adapted(getattr(layer, part))
                setattr(layer, part, self.adapters[f"{index}.{part}"])
        self.head = Head(self.encoder.width, len(LINKS))

    def types(self) -> Tensor:
        bits = torch.tensor([[at >> bit & 1 for bit in range(4)] for at in range(len(self.encoder.types))])
        return self.encoder.types + bits.float() @ self.traits

    def forward(self, batch: list[Sequence]) -> Tensor:
        present = padded([[1] * len(one.ids) for one in batch]).bool()
        arguments = (padded([one.ids for one in batch]), padded([one.types for one in batch]), present)
        states = torch.func.functional_call(self.encoder, {"types": self.types()}, arguments)
        logits: Tensor = self.head(mean(states, present))
        return logits

    def tensors(self) -> dict[str, Tensor]:
        """Each change under the name of the layer that it changes."""
        named = {"embeddings.token_type_embeddings.weight": self.types().data}
        names = {"mix": ["attention.output.dense"], "widen": ["intermediate.dense"], "narrow": ["output.dense"]}
        names["attend"] = [f"attention.self.{third}" for third in ("query", "key", "value")]
        for key, adapter in self.adapters.items():
            index, part = key.split(".")
            for name, up in zip(names[part], adapter.up.data.chunk(len(names[part]), 1), strict=True):
                named[f"encoder.layer.{index}.{name}.down"] = adapter.down.data
                named[f"encoder.layer.{index}.{name}.up"] = up
        return named | {f"heads.link.{name}": one.data for name, one in self.head.named_parameters()}


class Gist(nn.Module):
    """A sum of word vectors, each with a weight of its own. It needs no pass of the encoder."""

    def __init__(self, words: Tensor) -> None:
        super().__init__()
        self.words = words
        self.project = nn.Linear(words.shape[1], GIST + 1)
        nn.init.orthogonal_(self.project.weight[:GIST].data)
        nn.init.zeros_(self.project.bias)

    def forward(self, texts: list[list[int]]) -> Tensor:
        present = padded([[1] * len(ids) for ids in texts])
        unique, places = padded(texts).unique(return_inverse=True)
        vectors, weights = self.project(self.words[unique]).split([GIST, 1], -1)
        weighted = functional.embedding(places, vectors * weights.sigmoid())
        return functional.normalize((weighted * present[:, :, None]).sum(1), dim=-1)
