"""Trains the reader on data/train, calibrates it, and writes the files that are built into the binary.

A run that is stopped goes on from its last epoch when it is started again with the same --work folder.
"""

import random

import torch
from training import export, loop, parts, run
from training.batches import Row, rows_of, varied
from training.model import Encoder, Reader
from training.run import MODELS
from training.windows import tokenizer_of

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RATES = {"encoder": 4e-4, "heads": 3e-3}


def main() -> None:
    options = run.options(__doc__, epochs=8)

    training, held = parts.training_and_held(options.data, options.corpus)
    print(f"{len(training)} turns to train on, {len(held)} to calibrate on", flush=True)
    base = run.download(BASE)
    tokenizer = tokenizer_of(base)
    torch.manual_seed(0)
    reader = Reader(Encoder(base))
    options.work.mkdir(parents=True, exist_ok=True)

    def rows(epoch: int) -> list[Row]:
        return [row for example in varied(training, random.Random(epoch)) for row in rows_of(tokenizer, example)]

    loop.train(reader, RATES, rows, options.epochs, options.work / "checkpoint.pt")

    tensors = export.in_bytes(export.named(reader))
    calibration = run.calibrate_and_write(MODELS / "reader", reader, tensors, tokenizer, held)
    tokenizer.save(str(MODELS / "reader/tokenizer.json"), pretty=False)
    sample = run.sample(held, drawn=100, longest=5)
    export.write_expected(MODELS / "tests/it/trainer-marks.jsonl", reader, tokenizer, calibration, sample)


if __name__ == "__main__":
    main()
