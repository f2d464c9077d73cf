"""Writes the files that are built into the binary, and what a test expects the binary to read with them."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor

from .calibrate import Calibration
from .decode import read
from .labels import FLAGS, LABELS, Example
from .model import POSITIONS, Reader
from .pairs import Pair

#: The runtime's dense layers have a multiple of this many outputs.
ALIGNMENT = 32
CONFIG_KEYS = ["model_type", "hidden_act", "hidden_size", "intermediate_size", "num_attention_heads"]
CONFIG_KEYS += ["num_hidden_layers", "vocab_size", "layer_norm_eps"]


def named(reader: Reader) -> dict[str, Tensor]:
    return reader.encoder.bert_names() | {f"heads.{name}": one.data for name, one in reader.heads.named_parameters()}


def from_bytes(path: Path) -> dict[str, Tensor]:
    stored = load_file(path)
    return {
        name: one * stored[f"{name}.scales"][:, None] if one.dtype == torch.int8 else one
        for name, one in stored.items()
        if not name.endswith(".scales")
    }


def in_bytes(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each matrix in bytes, with a scale for each row. The tensors that are given are rounded to match."""
    tensors = {}
    for name, tensor in weights.items():
        is_dense = name.startswith("heads.") and "labels" not in name
        padding = torch.zeros(-len(tensor) % ALIGNMENT if is_dense else 0, *tensor.shape[1:])
        if tensor.dim() == 1 or "token_type" in name:
            tensors[name] = torch.cat([tensor, padding])
            continue
        scales = tensor.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        rounded = (tensor / scales).round()
        tensor.copy_(rounded * scales)
        tensors[name] = torch.cat([rounded, padding]).to(torch.int8)
        tensors[f"{name}.scales"] = torch.cat([scales[:, 0], padding[:, 0]])
    return tensors


def write(folder: Path, reader: Reader, tensors: dict[str, Tensor], calibration: Calibration) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file(tensors, folder / "model.safetensors")
    encoder = {key: reader.encoder.config[key] for key in CONFIG_KEYS}
    encoder |= {"max_position_embeddings": POSITIONS, "type_vocab_size": len(reader.encoder.types())}
    encoder["untyped_layers"] = reader.encoder.frozen
    config = {"encoder": encoder, "labels": LABELS, "flags": FLAGS, "calibration": vars(calibration)}
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n")


def write_expected(
    path: Path, reader: Reader, tokenizer: Tokenizer, calibration: Calibration, examples: list[Example]
) -> None:
    with path.open("w", encoding="utf-8") as lines:
        for example in examples:
            marks = [
                {
                    "label": mark.label.name,
                    "subject": example.words(mark.label.subject),
                    "object": example.words(mark.label.object),
                    "topic": example.words(mark.label.topic),
                    "time": example.words(mark.label.time),
                    "flags": [flag for flag in FLAGS if flag in mark.label.flags],
                    "probability": round(calibration.probability(mark), 3),
                }
                for mark in read(reader, tokenizer, example)
            ]
            turn = {"role": example.role, "before": example.before, "text": example.text, "marks": marks}
            print(json.dumps(turn, ensure_ascii=False), file=lines)


def write_verdicts(path: Path, pairs: list[Pair], chances: Tensor) -> None:
    with path.open("w", encoding="utf-8") as lines:
        for pair, row in zip(pairs, chances.tolist(), strict=True):
            judged = {"earlier": pair.earlier, "later": pair.later, "just_said": pair.just_said}
            print(json.dumps({**judged, "chances": [round(one, 3) for one in row]}, ensure_ascii=False), file=lines)
