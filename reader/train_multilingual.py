"""Trains the multilingual reader on the English data and data/languages/train. Run it after train_judge.py.

A run that is stopped goes on from its last epoch when it is started again with the same --work folder.
"""

import argparse
import functools
import itertools
import random
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from training import calibrate, decode, export, labels, loop, parts, teacher
from training.batches import Row, rows_of, varied
from training.model import Encoder, Reader
from training.windows import tokenizer_of

HERE = Path(__file__).resolve().parent
BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MODELS = HERE.parent / "crates/retentio-models"
#: The last layers serve whole sentences, and are left out. The first stay as they are, to keep languages aligned.
DEPTH = 10
FROZEN = 4
RATES = {"encoder": 3e-4, "bridge": 1.5e-3, "heads": 5e-4}
#: An epoch has every turn of the other languages, and one in so many of the English.
ENGLISH_PARTS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="JSON Lines of {id, before, text}, for data/public")
    parser.add_argument("--data", type=Path, default=HERE / "data")
    parser.add_argument("--epochs", type=int, default=9)
    parser.add_argument("--work", type=Path, default=HERE.parent / ".tools/reader")
    options = parser.parse_args()

    english, english_held = parts.training_and_held(options.data, options.corpus)
    base = Path(snapshot_download(BASE, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))
    tokenizer = tokenizer_of(base)
    torch.manual_seed(0)
    reader = Reader(Encoder(base, DEPTH, FROZEN))
    teacher.lend_heads(MODELS / "reader", reader)

    @functools.cache
    def english_rows() -> list[Row]:
        found = teacher.taught_rows(MODELS / "reader", tokenizer, varied(english, random.Random(0)))
        return random.Random(0).sample(found, len(found))

    def others() -> tuple[list[labels.Example], list[labels.Example]]:
        return parts.divided(labels.read(options.data / "languages/train", {}))

    def rows(epoch: int) -> list[Row]:
        chance, languages = random.Random(epoch), itertools.groupby(others()[0], parts.language_of)
        examples = [example for _, its in languages for example in varied(list(its), chance)]
        own = [row for example in examples for row in rows_of(tokenizer, example)]
        return own + english_rows()[epoch % ENGLISH_PARTS :: ENGLISH_PARTS]

    options.work.mkdir(parents=True, exist_ok=True)
    loop.train(reader, RATES, rows, options.epochs, options.work / "multilingual.pt")

    signs = teacher.fold_bridge(MODELS / "reader", reader)
    downloaded = ("embeddings.word_embeddings", *(f"encoder.layer.{index}." for index in range(FROZEN)))
    tuned = {name: one for name, one in export.named(reader).items() if not name.startswith(downloaded)}
    tensors = export.in_bytes(tuned | signs)
    held = others()[1]
    held += random.Random(0).sample(english_held, len(held) // 2)
    readings = [(example, decode.read(reader, tokenizer, example)) for example in held]
    calibration = calibrate.fit(readings)
    print(calibrate.report(readings, calibration))
    export.write(MODELS / "reader/multilingual", reader, tensors, calibration)
    own = [example for example in held if example.source != "public" and "```" not in example.text]
    sample = random.Random(0).sample(own, 80) + sorted(own, key=lambda example: len(example.text))[-3:]
    export.write_expected(MODELS / "tests/it/trainer-marks-multilingual.jsonl", reader, tokenizer, calibration, sample)


if __name__ == "__main__":
    main()
