"""The network: a BERT encoder, and heads that point at words.

Every token may start the object of a label. From each such start, pointers find the object's end and the starts of its
subject, topic and time. From each of those, one more pointer finds its end.
"""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from .labels import FLAGS, LABELS, PARTIES

POSITIONS = 224
#: The width of a pointer's query and of its keys, and the number of distances that it tells apart.
KEY = 64
DISTANCES = 64
#: What a claim points to: the end of its object, then the starts of its subject, topic and time.
POINTERS = 4
PARTS = POINTERS - 1
#: What a pointer may choose in place of a token: a party for the subject, or nothing for the topic and the time.
CHOICES = len(PARTIES)
DROPOUT = 0.1
IMPOSSIBLE = -1e4


def dropout(states: Tensor, *, training: bool) -> Tensor:
    """A slice of one long mask, since drawing fresh random numbers takes a fifth of a step on a processor."""
    if not training:
        return states
    start = int(torch.randint(len(MASK) - states.numel(), ()))
    return states * MASK[start : start + states.numel()].view_as(states)


MASK = (torch.rand(1 << 23, generator=torch.Generator().manual_seed(0)) >= DROPOUT) / (1 - DROPOUT)


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attend = nn.Linear(width, 3 * width)
        self.mix, self.widen, self.narrow = nn.Linear(width, width), nn.Linear(width, inner), nn.Linear(inner, width)
        self.first_norm, self.second_norm = nn.LayerNorm(width, eps=1e-12), nn.LayerNorm(width, eps=1e-12)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        rows, length, _ = states.shape
        query, key, value = self.attend(states).float().view(rows, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        with torch.autocast(states.device.type, enabled=False):
            mixed = functional.scaled_dot_product_attention(query, key, value, padding)
        update = self.mix(mixed.transpose(1, 2).reshape(states.shape))
        states = self.first_norm(states + dropout(update, training=self.training))
        update = self.narrow(functional.gelu(self.widen(states)))
        result: Tensor = self.second_norm(states + dropout(update, training=self.training))
        return result

    def bert_names(self) -> dict[str, Tensor]:
        named: dict[str, Tensor] = {}
        parts = {
            "attention.output.dense": self.mix,
            "attention.output.LayerNorm": self.first_norm,
            "intermediate.dense": self.widen,
            "output.dense": self.narrow,
            "output.LayerNorm": self.second_norm,
        }
        for kind in ("weight", "bias"):
            thirds = zip(("query", "key", "value"), getattr(self.attend, kind).data.chunk(3), strict=True)
            named |= {f"attention.self.{name}.{kind}": third for name, third in thirds}
            named |= {f"{name}.{kind}": getattr(part, kind).data for name, part in parts.items()}
        return named


class Encoder(nn.Module):
    def __init__(self, folder: Path, depth: int | None = None, frozen: int = 0) -> None:
        """The first `depth` layers. The first `frozen` of them stay as they are, and are not told a token's type."""
        super().__init__()
        self.config = json.loads((folder / "config.json").read_text())
        self.config["num_hidden_layers"] = depth or self.config["num_hidden_layers"]
        self.frozen = frozen
        width, inner, heads = (self.config[key] for key in ("hidden_size", "intermediate_size", "num_attention_heads"))
        weights = load_file(folder / "model.safetensors")
        self.words = nn.Parameter(weights["embeddings.word_embeddings.weight"], requires_grad=False)
        self.positions = nn.Parameter(weights["embeddings.position_embeddings.weight"][:POSITIONS].clone())
        self.plain = weights["embeddings.token_type_embeddings.weight"][0]
        # A row for each role, then for being read, a capital and a new line. A token's type is the sum of its rows.
        self.traits = nn.Parameter(torch.zeros(6, width))
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = [Layer(width, inner, heads) for _ in range(self.config["num_hidden_layers"])]
        self.stack = nn.ModuleList(self.layers)
        for name, tensor in self.bert_names().items():
            if "embeddings.weight" not in name:
                tensor.copy_(weights[name])
        if frozen:
            self.positions.data += self.plain
            self.plain = torch.zeros(width)
            for part in (self.positions, self.norm, *self.layers[:frozen]):
                part.requires_grad_(requires_grad=False)

    def types(self) -> Tensor:
        rows = [[at // 8 == 0, at // 8 == 1, at // 8 == 2, at & 4 > 0, at & 2 > 0, at & 1 > 0] for at in range(24)]
        return self.plain + (torch.tensor(rows)[:, :, None] * self.traits).sum(1)

    def forward(self, ids: Tensor, types: Tensor, present: Tensor) -> Tensor:
        states: Tensor = self.words[ids] + self.positions[: ids.shape[1]]
        kinds = functional.embedding(types, self.types())
        states = self.norm(states if self.frozen else states + kinds)
        for layer in self.layers[: self.frozen]:
            states = layer.eval()(states, present[:, None, None, :])
        states = dropout(states + kinds if self.frozen else states, training=self.training)
        for layer in self.layers[self.frozen :]:
            states = layer(states, present[:, None, None, :])
        return states

    def bert_names(self) -> dict[str, Tensor]:
        """The weights under the names that BERT's files use."""
        named = {
            "embeddings.word_embeddings.weight": self.words.data,
            "embeddings.position_embeddings.weight": self.positions.data,
            "embeddings.token_type_embeddings.weight": self.types().data,
            "embeddings.LayerNorm.weight": self.norm.weight.data,
            "embeddings.LayerNorm.bias": self.norm.bias.data,
        }
        for index, layer in enumerate(self.layers):
            named |= {f"encoder.layer.{index}.{name}": tensor for name, tensor in layer.bert_names().items()}
        return named


def distance_bucket(distance: Tensor) -> Tensor:
    """Exact up to 16 tokens away, and in fours beyond."""
    size = distance.abs()
    coarse = torch.where(size > 16, 16 + (size - 13) // 4, size).clamp(max=DISTANCES // 2 - 1)
    return DISTANCES // 2 + distance.sign() * coarse


def point(asked: Tensor, keys: Tensor, origins: Tensor) -> Tensor:
    """Each token's score, from a query and a score for each distance."""
    query, by_distance = asked.split([KEY, DISTANCES], -1)
    buckets = distance_bucket(torch.arange(keys.shape[1]) - origins[:, None])
    return (keys * query[:, None]).sum(-1) / KEY**0.5 + by_distance.gather(1, buckets)


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # For each label, that its object starts here and that this token is in it; then that the sentence matters.
        self.tokens = nn.Linear(width, 2 * len(LABELS) + 1)
        nn.init.constant_(self.tokens.bias[:-1], -6.0)
        self.keys = nn.Linear(width, (POINTERS + PARTS) * KEY)
        self.labels = nn.Embedding(len(LABELS), width)
        nn.init.normal_(self.labels.weight, std=0.3)
        self.claim = nn.Linear(width, width)
        self.pointers = nn.Linear(width, POINTERS * (KEY + DISTANCES) + PARTS * CHOICES + len(FLAGS))
        self.ends = nn.Linear(width, PARTS * (KEY + DISTANCES))

    def of_claims(self, starts: Tensor, keys: Tensor, origins: Tensor, labels: Tensor) -> tuple[list[Tensor], Tensor]:
        """For claims that start at these states: each pointer's scores of tokens and then of choices, and the flags."""
        outputs = self.pointers(functional.gelu(self.claim(starts) + self.labels(labels)))
        asked, choices, flags = outputs.split([POINTERS * (KEY + DISTANCES), PARTS * CHOICES, len(FLAGS)], -1)
        scores = [point(one, keys[:, :, at], origins) for at, one in enumerate(asked.chunk(POINTERS, -1))]
        subject, topic, time = choices.chunk(PARTS, -1)
        others = zip(scores[1:], (subject, topic[:, :1], time[:, :1]), strict=True)
        return [scores[0], *(torch.cat(both, -1) for both in others)], flags

    def of_ends(self, part: int, starts: Tensor, keys: Tensor, origins: Tensor) -> Tensor:
        return point(self.ends(starts).chunk(PARTS, -1)[part], keys[:, :, POINTERS + part], origins)

    def keys_of(self, states: Tensor) -> Tensor:
        keys: Tensor = self.keys(states)
        return keys.unflatten(-1, (POINTERS + PARTS, KEY))


class Reader(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = Heads(encoder.config["hidden_size"])
        #: Takes the encoder's states to a teacher's, if there is one.
        self.bridge: nn.Module = nn.Identity()

    def states(self, ids: Tensor, types: Tensor, present: Tensor) -> Tensor:
        states: Tensor = self.bridge(self.encoder(ids, types, present))
        return states
