"""What the two readers' trainers do alike, before and after the training itself."""

import argparse
import random
from pathlib import Path

from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from torch import Tensor

from . import calibrate, decode, export
from .labels import Example
from .model import Reader

HERE = Path(__file__).resolve().parents[1]
MODELS = HERE.parent / "crates/retentio-models"


def options(description: str | None, epochs: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", nargs="?", type=Path, help="JSON Lines of {id, before, text}, for data/public")
    parser.add_argument("--data", type=Path, default=HERE / "data")
    parser.add_argument("--epochs", type=int, default=epochs)
    parser.add_argument("--work", type=Path, default=HERE.parent / ".tools/reader")
    return parser.parse_args()


def download(model: str) -> Path:
    return Path(snapshot_download(model, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))


def calibrate_and_write(
    folder: Path, reader: Reader, tensors: dict[str, Tensor], tokenizer: Tokenizer, held: list[Example]
) -> calibrate.Calibration:
    readings = [(example, decode.read(reader, tokenizer, example)) for example in held]
    calibration = calibrate.fit(readings)
    print(calibrate.report(readings, calibration))
    export.write(folder, reader, tensors, calibration)
    return calibration


def sample(held: list[Example], drawn: int, longest: int) -> list[Example]:
    """The turns against which a test holds the Rust code. Only our own text may be in the repository."""
    own = [example for example in held if example.source != "public" and "```" not in example.text]
    return random.Random(0).sample(own, drawn) + sorted(own, key=lambda example: len(example.text))[-longest:]
