"""Checks the local models against a file of reference outputs, and fails if they stray.

The file is {"embeddings": {MODEL: [{"text", "vector"}]}, "reranker": {MODEL: [{"query", "passage", "score"}]}}.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from native import DEFAULT_BINARY, Native

LEAST_MEAN_COSINE = {"f32": 0.999, "int8": 0.98}
LARGEST_SCORE_ERROR = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    options = parser.parse_args()
    reference = json.loads(options.reference.read_text(encoding="utf-8"))

    agrees = True
    for precision, least_cosine in LEAST_MEAN_COSINE.items():
        for model, cases in reference["embeddings"].items():
            # The embedder adds E5's prefix itself.
            texts = [case["text"].removeprefix("passage: ") for case in cases]
            vectors = Native(options.binary, "embedder", model, precision).run(texts).output
            cosines = (vectors * np.array([case["vector"] for case in cases])).sum(axis=1)
            print(f"{model} {precision}: mean cosine {cosines.mean():.5f}, least {cosines.min():.5f}")
            agrees &= cosines.mean() >= least_cosine
        for model, cases in reference["reranker"].items():
            reranker = Native(options.binary, "reranker", model, precision)
            error = max(abs(reranker.run([case["passage"]], case["query"]).output[0] - case["score"]) for case in cases)
            print(f"{model} {precision}: largest error {error:.4f}")
            agrees &= error <= LARGEST_SCORE_ERROR
    if not agrees:
        raise SystemExit("the outputs are too far from the reference")


if __name__ == "__main__":
    main()
