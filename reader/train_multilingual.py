"""Trains the multilingual reader on the English data and data/languages/train. Run it after train_judge.py.

A run that is stopped goes on from its last epoch when it is started again with the same --work folder.
"""

import functools
import itertools
import random

import torch
from training import export, labels, loop, parts, run, teacher
from training.batches import Row, rows_of, varied
from training.model import Encoder, Reader
from training.run import MODELS
from training.windows import tokenizer_of

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: The last layers serve whole sentences, and are left out. The first stay as they are, to keep languages aligned.
DEPTH = 10
FROZEN = 4
RATES = {"encoder": 3e-4, "bridge": 1.5e-3, "heads": 5e-4}
#: An epoch has every turn of the other languages, and one in so many of the English.
ENGLISH_PARTS = 3


def main() -> None:
    options = run.options(__doc__, epochs=9)

    english, english_held = parts.training_and_held(options.data, options.corpus)
    others, held = parts.divided(labels.read(options.data / "languages/train", {}))
    base = run.download(BASE)
    tokenizer = tokenizer_of(base)
    torch.manual_seed(0)
    reader = Reader(Encoder(base, DEPTH, FROZEN))
    teacher.lend_heads(MODELS / "reader", reader)

    @functools.cache
    def english_rows() -> list[Row]:
        found = teacher.taught_rows(MODELS / "reader", tokenizer, varied(english, random.Random(0)))
        return random.Random(0).sample(found, len(found))

    def rows(epoch: int) -> list[Row]:
        chance, languages = random.Random(epoch), itertools.groupby(others, parts.language_of)
        examples = [example for _, its in languages for example in varied(list(its), chance)]
        own = [row for example in examples for row in rows_of(tokenizer, example)]
        return own + english_rows()[epoch % ENGLISH_PARTS :: ENGLISH_PARTS]

    options.work.mkdir(parents=True, exist_ok=True)
    loop.train(reader, RATES, rows, options.epochs, options.work / "multilingual.pt")

    signs = teacher.fold_bridge(MODELS / "reader", reader)
    downloaded = ("embeddings.word_embeddings", *(f"encoder.layer.{index}." for index in range(FROZEN)))
    tuned = {name: one for name, one in export.named(reader).items() if not name.startswith(downloaded)}
    tensors = export.in_bytes(tuned | signs)
    held += random.Random(0).sample(english_held, len(held) // 2)
    calibration = run.calibrate_and_write(MODELS / "reader/multilingual", reader, tensors, tokenizer, held)
    sample = run.sample(held, drawn=80, longest=3)
    export.write_expected(MODELS / "tests/it/trainer-marks-multilingual.jsonl", reader, tokenizer, calibration, sample)


if __name__ == "__main__":
    main()
