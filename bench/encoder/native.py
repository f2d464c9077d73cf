"""Drives Retentio's local models through the `encoder` example."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_BINARY = Path(__file__).parents[2] / "target/release/examples/encoder"


@dataclass
class Timed:
    """Vectors or scores, and how long they took from text."""

    output: Floats
    seconds: float


class Native:
    """One model, loaded in a child process that ends with this one."""

    def __init__(self, binary: Path, kind: str, model: str, precision: str) -> None:
        self.process = subprocess.Popen(
            [binary, kind, model, precision], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.load_seconds = float(self._reply()["seconds"])

    def run(self, texts: list[str], query: str = "") -> Timed:
        print(json.dumps({"texts": texts, "query": query}), file=self.process.stdin, flush=True)
        reply = self._reply()
        return Timed(np.array(reply["output"], dtype=np.float32), reply["seconds"])

    def _reply(self) -> dict[str, Any]:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise SystemExit("the encoder stopped; its error is above")
        return dict(json.loads(line))
