"""Times the local models against ONNX Runtime, both in int8, on the same texts and cores, from text to result.

ONNX Runtime gets the better of its two ways to use the cores. Errors are measured against its f32 outputs.
"""

import argparse
import os
import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np
from baseline import Baseline
from native import DEFAULT_BINARY, EMBEDDER, RERANKER, Floats, Native, Timed

QUERIES = 20
QUERY_WORDS = 12
CANDIDATES = 20

Call = tuple[list[str], str]
Runner = Callable[[list[str], str], Timed]


def run_all(runner: Runner, calls: list[Call]) -> Timed:
    results = [runner(texts, query) for texts, query in calls]
    return Timed(np.concatenate([each.output for each in results]), sum(each.seconds for each in results) / len(calls))


def describe_error(output: Floats, exact: Floats) -> str:
    if output.ndim == 1:
        return f"score off by {abs(output - exact).mean():.3f}, at most {abs(output - exact).max():.3f}"
    cosines = (output * exact).sum(axis=1)
    return f"cosine {cosines.mean():.4f}, at least {cosines.min():.4f}"


def compare(name: str, calls: list[Call], runners: list[Runner], exact: Baseline, rounds: int) -> None:
    expected = run_all(exact.run_apart, calls).output
    tokens = sum(len(encoding) for call in calls for encoding in exact.tokenize(*call)) // len(calls)
    # Turns alternate, so that a noisy neighbour slows all alike. The first round warms up.
    warm_up, *timed = [[run_all(runner, calls) for runner in runners] for _ in range(rounds + 1)]
    ours, *others = (statistics.median(each.seconds for each in column) * 1000 for column in zip(*timed, strict=True))
    errors = " | ".join(describe_error(each.output, expected) for each in warm_up[:2])
    print(f"| {name} | {tokens} | {ours:.2f} | {min(others):.2f} | {min(others) / ours:.2f} | {errors} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="a file with one text a line")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    texts = [line for line in options.texts.read_text(encoding="utf-8").splitlines() if line.strip()]
    queries = [" ".join(text.split()[:QUERY_WORDS]) for text in texts[:QUERIES]]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

    reranks: list[Call] = [(texts[:CANDIDATES], query) for query in queries[:3]]
    workloads: dict[tuple[str, str], dict[str, list[Call]]] = {
        ("embedder", EMBEDDER): {
            "embed one query": [([query], "") for query in queries],
            f"embed {len(texts)} texts": [(texts, "")],
        },
        ("reranker", RERANKER): {f"rerank {CANDIDATES} texts": reranks},
    }
    print(f"| On {cores} cores | Tokens | Retentio, ms | ONNX Runtime, ms | Ratio | Retentio | ONNX Runtime |")
    print("|---" * 7 + "|")
    for (kind, model), work in workloads.items():
        exact, baseline = Baseline(model, "f32", cores), Baseline(model, "int8", cores)
        native = Native(options.binary, kind, model, "int8")
        for name, calls in work.items():
            compare(name, calls, [native.run, baseline.run_apart, baseline.run_batched], exact, options.rounds)


if __name__ == "__main__":
    main()
