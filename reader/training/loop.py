"""The steps of training a reader, with a checkpoint after each epoch."""

import random
import time
from collections.abc import Callable
from pathlib import Path

import torch

from .batches import Row, batches, loss
from .model import Reader

WARM_UP = 0.05


def train(
    reader: Reader, rates: dict[str, float], rows: Callable[[int], list[Row]], epochs: int, checkpoint: Path
) -> None:
    """`rates` are by the name of a part of the reader, and `rows` gives the rows of an epoch."""
    tuned = {name: weights for name, weights in reader.named_parameters() if weights.requires_grad}
    groups = [{"params": [tuned[name] for name in tuned if name.startswith(part)]} for part in rates]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    done = 0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        reader.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(moments)
    in_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    reader.train()
    for epoch in range(done, epochs):
        started, total = time.monotonic(), 0.0
        torch.manual_seed(epoch)
        steps = batches(rows(epoch), random.Random(epoch))
        for step, batch in enumerate(steps, 1):
            progress = (epoch + step / len(steps)) / epochs
            for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
                group["lr"] = rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            cost = loss(reader, batch, in_bfloat16=in_bfloat16)
            optimiser.zero_grad()
            torch.autograd.backward(cost)
            torch.nn.utils.clip_grad_norm_(tuned.values(), 100.0, foreach=True)
            optimiser.step()
            total += cost.item()
            if step % 100 == 0 or step == len(steps):
                took = time.monotonic() - started
                print(f"epoch {epoch + 1}, {step} of {len(steps)}: {total / step:.1f}, {took:.0f} s", flush=True)
        torch.save((tuned, optimiser.state_dict(), epoch + 1), checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
    reader.eval()
