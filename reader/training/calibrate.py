"""Turns a mark's evidence into the chance that it is right, by a logistic fit on turns that were not trained on."""

from dataclasses import dataclass

import torch
from torch.nn import functional

from .decode import Mark
from .labels import LABELS, UNTYPED, Example, Label, same_words

#: Pulls each label's own bias towards zero, so that a rare label borrows from the rest.
BIAS_PENALTY = 2.0


@dataclass(frozen=True)
class Calibration:
    weights: list[float]
    biases: list[float]

    def probability(self, mark: Mark) -> float:
        logit = sum(weight * value for weight, value in zip(self.weights, mark.evidence, strict=True))
        return float(torch.tensor(logit + self.biases[LABELS.index(mark.label.name)]).sigmoid())


def agree(example: Example, found: Label, wanted: Label) -> bool:
    subjects = [example.words(label.subject).replace("we", "-") for label in (found, wanted)]
    polarities = [("ends" in label.flags, bool(label.flags & {"not", "wrong"})) for label in (found, wanted)]
    return (
        found.name == wanted.name
        and polarities[0] == polarities[1]
        and (subjects[0] == subjects[1] or same_words(*subjects))
        and same_words(example.words(found.object), example.words(wanted.object))
    )


def is_right(example: Example, mark: Mark) -> bool:
    return any(agree(example, mark.label, wanted) for wanted in example.labels)


def fit(readings: list[tuple[Example, list[Mark]]]) -> Calibration:
    marks = [(example, mark) for example, found in readings for mark in found]
    evidence = torch.tensor([mark.evidence for _, mark in marks])
    labels = torch.tensor([LABELS.index(mark.label.name) for _, mark in marks])
    right = torch.tensor([float(is_right(example, mark)) for example, mark in marks])
    weights, own, common = (torch.zeros(size, requires_grad=True) for size in (evidence.shape[1], len(LABELS), 1))
    optimiser = torch.optim.LBFGS([weights, own, common], max_iter=300, line_search_fn="strong_wolfe")

    def cost() -> torch.Tensor:
        optimiser.zero_grad()
        total = functional.binary_cross_entropy_with_logits(
            evidence @ weights + own[labels] + common, right, reduction="sum"
        )
        total = total + BIAS_PENALTY * own.square().sum() + 0.5 * weights.square().sum()
        torch.autograd.backward(total)
        return total

    optimiser.step(cost)
    return Calibration(weights.tolist(), (own + common).tolist())


def report(readings: list[tuple[Example, list[Mark]]], calibration: Calibration) -> str:
    """Precision and recall of the typed labels, at several least probabilities."""
    marks = [
        (calibration.probability(mark), is_right(example, mark))
        for example, found in readings
        for mark in found
        if mark.label.name not in UNTYPED
    ]
    wanted = sum(label.name not in UNTYPED for example, _ in readings for label in example.labels)
    lines = []
    for least in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8):
        kept = [right for probability, right in marks if probability >= least]
        lines.append(f"from {least}: precision {sum(kept) / max(1, len(kept)):.3f}, recall {sum(kept) / wanted:.3f}")
    return "\n".join(lines)
