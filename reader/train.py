"""Trains the reader on data/train, calibrates it, and writes the files that are built into the binary.

A run that is stopped goes on from its last epoch when it is started again with the same --work folder.
"""

import argparse
import random
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from training import calibrate, decode, export, loop, parts
from training.batches import Row, rows_of, varied
from training.model import Encoder, Reader
from training.windows import tokenizer_of

HERE = Path(__file__).resolve().parent
BASE = "sentence-transformers/all-MiniLM-L6-v2"
MODELS = HERE.parent / "crates/retentio-models"
RATES = {"encoder": 4e-4, "heads": 3e-3}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="JSON Lines of {id, before, text}, for data/public")
    parser.add_argument("--data", type=Path, default=HERE / "data")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--work", type=Path, default=HERE.parent / ".tools/reader")
    options = parser.parse_args()

    training, held = parts.training_and_held(options.data, options.corpus)
    print(f"{len(training)} turns to train on, {len(held)} to calibrate on", flush=True)
    base = Path(snapshot_download(BASE, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))
    tokenizer = tokenizer_of(base)
    torch.manual_seed(0)
    reader = Reader(Encoder(base))
    options.work.mkdir(parents=True, exist_ok=True)

    def rows(epoch: int) -> list[Row]:
        return [row for example in varied(training, random.Random(epoch)) for row in rows_of(tokenizer, example)]

    loop.train(reader, RATES, rows, options.epochs, options.work / "checkpoint.pt")

    tensors = export.in_bytes(export.named(reader))
    readings = [(example, decode.read(reader, tokenizer, example)) for example in held]
    calibration = calibrate.fit(readings)
    print(calibrate.report(readings, calibration))
    export.write(MODELS / "reader", reader, tensors, calibration)
    tokenizer.save(str(MODELS / "reader/tokenizer.json"), pretty=False)
    own = [example for example in held if example.source != "public" and "```" not in example.text]
    sample = random.Random(0).sample(own, 100) + sorted(own, key=lambda example: len(example.text))[-5:]
    export.write_expected(MODELS / "tests/it/trainer-marks.jsonl", reader, tokenizer, calibration, sample)


if __name__ == "__main__":
    main()
