"""Trains the reader on data/train, calibrates it, and writes the files that are built into the binary.

A run that is stopped goes on from its last epoch when it is started again with the same --work folder.
"""

import argparse
import random
import time
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from training import calibrate, decode, export, parts
from training.batches import batches, loss, rows_of, varied
from training.labels import Example
from training.model import Reader

HERE = Path(__file__).resolve().parent
BASE = "sentence-transformers/all-MiniLM-L6-v2"
MODELS = HERE.parent / "crates/retentio-models"
ENCODER_RATE = 4e-4
HEAD_RATE = 3e-3
WARM_UP = 0.05


def train(reader: Reader, tokenizer: Tokenizer, examples: list[Example], epochs: int, checkpoint: Path) -> None:
    tuned = [weights for weights in reader.encoder.parameters() if weights.requires_grad]
    rates = [ENCODER_RATE, HEAD_RATE]
    optimiser = torch.optim.AdamW(
        [{"params": tuned}, {"params": reader.heads.parameters()}], weight_decay=0.05, fused=True
    )
    done = 0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        reader.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    in_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    reader.train()
    for epoch in range(done, epochs):
        chance, started, total = random.Random(epoch), time.monotonic(), 0.0
        torch.manual_seed(epoch)
        steps = batches([row for example in varied(examples, chance) for row in rows_of(tokenizer, example)], chance)
        for step, batch in enumerate(steps):
            progress = (epoch + (step + 1) / len(steps)) / epochs
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            cost = loss(reader, batch, in_bfloat16=in_bfloat16)
            optimiser.zero_grad()
            torch.autograd.backward(cost)
            torch.nn.utils.clip_grad_norm_(reader.parameters(), 100.0, foreach=True)
            optimiser.step()
            total += cost.item()
        torch.save((reader.state_dict(), optimiser.state_dict(), epoch + 1), checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        print(f"epoch {epoch + 1}: loss {total / len(examples):.3f}, {time.monotonic() - started:.0f} s", flush=True)
    reader.eval()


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
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    torch.manual_seed(0)
    reader = Reader(base)
    options.work.mkdir(parents=True, exist_ok=True)
    train(reader, tokenizer, training, options.epochs, options.work / "checkpoint.pt")

    tensors = export.stored(reader)
    readings = [(example, decode.read(reader, tokenizer, example)) for example in held]
    calibration = calibrate.fit(readings)
    print(calibrate.report(readings, calibration))
    export.write(MODELS / "reader", reader, tensors, tokenizer, calibration)
    own = [example for example in held if example.source != "public" and "```" not in example.text]
    sample = random.Random(0).sample(own, 100) + sorted(own, key=lambda example: len(example.text))[-5:]
    export.write_expected(MODELS / "tests/it/trainer-marks.jsonl", reader, tokenizer, calibration, sample)


if __name__ == "__main__":
    main()
