"""Trains the judge of links on data/pairs, and writes its file beside the reader's. Run it after train.py.

A run that is stopped goes on from its last epoch when it is started again with the same --work folder.
"""

import argparse
import json
import random
import re
import time
import zlib
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from training import export, labels
from training.batches import inputs
from training.judge import LONGEST, Gist, Head, Judge, Sequence, Shipped, mean, sequence
from training.pairs import LINKS, Pair, parse_group
from training.windows import tokenizer_of, windows

HERE = Path(__file__).resolve().parent
MODELS = HERE.parent / "crates/retentio-models"
HELD_OUT = 20
BATCH = 32
RATE = 2e-3
WARM_UP = 0.06
#: The share of linked statements that each epoch also sets against a stranger.
STRANGERS = 0.25
#: How many facts each epoch sets against ordinary talk. Wishes are set against twice as much.
BYSTANDERS = 3500
#: How many sentences of each kind the signs are learned from.
SIGNS = 8000


def train_gist(gist: Gist, tokenizer: Tokenizer, pairs: list[Pair]) -> None:
    related = [pair for pair in pairs if pair.link != "unrelated" and pair.earlier and not pair.just_said]
    sides = [[tokenizer.encode(text, add_special_tokens=False).ids for text in (p.earlier, p.later)] for p in related]
    optimiser = torch.optim.AdamW(gist.parameters(), 3e-3, weight_decay=0.01)
    chance, steps = random.Random(0), 500
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 3e-3 * (1 - step / steps)
        batch = list({tuple(one[0]): one for one in chance.sample(sides, 256)}.values())
        scores = 14 * gist([one[1] for one in batch]) @ gist([one[0] for one in batch]).T
        optimiser.zero_grad()
        torch.autograd.backward(functional.cross_entropy(scores, torch.arange(len(batch))))
        optimiser.step()


@torch.no_grad()
def gists(gist: Gist, tokenizer: Tokenizer, texts: list[str]) -> Tensor:
    ids = [tokenizer.encode(text, add_special_tokens=False).ids[:LONGEST] for text in texts]
    return torch.cat([gist(ids[start : start + 512]) for start in range(0, len(ids), 512)])


def strangers(files: list[list[Pair]], chance: random.Random) -> list[Pair]:
    """Linked statements against other facts of their file. Without these, the later statement alone tells the link."""
    found = []
    for pairs in files:
        named = [pair for pair in pairs if pair.earlier and not pair.just_said]
        for pair in [pair for pair in named if pair.link != "unrelated" and chance.random() < STRANGERS]:
            other = chance.choice(named)
            found += [Pair(other.earlier, pair.later, "unrelated")] if other.earlier != pair.earlier else []
    return found


def talk(data: Path, corpus: Path | None) -> list[str]:
    """Ordinary sentences, none of which asks for anything to be forgotten."""
    turns = [one.text for one in labels.read(data / "train", {}) if all(it.name != "forget" for it in one.labels)]
    if corpus:
        turns += [json.loads(line)["text"] for line in corpus.read_text(encoding="utf-8").splitlines()]
    sentences = (sentence.strip() for turn in turns for sentence in re.split(r"(?<=[.!?])\s+|\n", turn))
    return [one for one in sentences if 3 < len(one) < 200 and not re.search("(?i)forg[eo]t|erase|delete", one)]


def bystanders(pairs: list[Pair], ordinary: list[str], chance: random.Random) -> list[Pair]:
    """Most of a history is talk that bears on nothing. Without these, the judge finds a wish's match all over it."""
    named = [pair for pair in pairs if pair.earlier]
    found = [Pair(pair.earlier, chance.choice(ordinary), "unrelated") for pair in chance.sample(named, BYSTANDERS)]
    for pair in chance.choices([pair for pair in pairs if pair.link == "forgets"], k=2 * BYSTANDERS):
        words = chance.choice(ordinary).rstrip(".!?")
        earlier = chance.choice([words, words, f"The user said: {words}.", chance.choice(named).earlier])
        found.append(Pair(earlier, pair.later, "unrelated"))
    return found


def as_said(pairs: list[Pair]) -> list[Pair]:
    """A wish is also matched against sentences that gave no fact."""
    notes = [(pair, re.fullmatch(r"[\w ]+ said: (.+)\.", pair.earlier)) for pair in pairs if pair.link == "forgets"]
    return [replace(pair, earlier=note[1]) for pair, note in notes if note]


def alone(pairs: list[Pair], chance: random.Random) -> list[Pair]:
    """A wish that names a fact is a wish by itself too."""
    wishes = [pair for pair in pairs if pair.link == "forgets" and pair.earlier]
    return [Pair("", pair.later, pair.link) for pair in chance.sample(wishes, len(wishes) // 2)]


def varied(pair: Pair, chance: random.Random) -> Pair:
    names_its_subject = pair.link != "unrelated" or len(pair.later.split()) > 7
    just_said = pair.just_said or (bool(pair.earlier) and names_its_subject and chance.random() < 0.12)
    later = pair.later.lower() if chance.random() < 0.08 else pair.later
    return replace(pair, later=later.rstrip(".!") if chance.random() < 0.3 else later, just_said=just_said)


def batches(rows: list[tuple[Sequence, int]], chance: random.Random) -> list[list[tuple[Sequence, int]]]:
    rows = sorted(rows, key=lambda row: len(row[0].ids) * chance.uniform(0.95, 1.05))
    found = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    chance.shuffle(found)
    return found


def train_judge(judge: Judge, tokenizer: Tokenizer, epochs: list[list[Pair]], checkpoint: Path) -> None:
    tuned = [weights for weights in judge.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(tuned, weight_decay=0.05, fused=True)
    done = 0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        judge.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    judge.train()
    for epoch in range(done, len(epochs)):
        chance, started, total = random.Random(epoch), time.monotonic(), 0.0
        steps = batches([(sequence(tokenizer, varied(p, chance)), LINKS.index(p.link)) for p in epochs[epoch]], chance)
        for step, batch in enumerate(steps):
            progress = (epoch + (step + 1) / len(steps)) / len(epochs)
            optimiser.param_groups[0]["lr"] = RATE * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            right = torch.tensor([link for _, link in batch])
            cost = functional.cross_entropy(judge([one for one, _ in batch]), right, label_smoothing=0.02)
            optimiser.zero_grad()
            torch.autograd.backward(cost)
            torch.nn.utils.clip_grad_norm_(tuned, 1.0, foreach=True)
            optimiser.step()
            total += cost.item()
            if step % 100 == 99 or step + 1 == len(steps):
                took = time.monotonic() - started
                print(f"epoch {epoch + 1}, {step + 1} of {len(steps)}: {total / (step + 1):.3f}, {took:.0f} s")
        torch.save((judge.state_dict(), optimiser.state_dict(), epoch + 1), checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
    judge.eval()


@torch.no_grad()
def sentence_states(encoder: Shipped, tokenizer: Tokenizer, sentences: list[str]) -> Tensor:
    found = [windows(tokenizer, sentence, "", "user")[0] for sentence in sentences]
    order = sorted(range(len(found)), key=lambda at: len(found[at].tokens))
    result = torch.zeros(len(found), encoder.width)
    for start in range(0, len(order), 64):
        places = order[start : start + 64]
        ids, types, present = inputs([found[at] for at in places])
        is_read = present & (types & 4 > 0) & (ids != tokenizer.token_to_id("[SEP]"))
        result[places] = mean(encoder(ids, types, present), is_read)
    return result


def train_signs(encoder: Shipped, tokenizer: Tokenizer, pairs: list[Pair], data: Path, ordinary: list[str]) -> Head:
    """From the reader's own states of a sentence: that it changes something, and that it is a wish to be forgotten."""
    chance = random.Random(0)
    changes = [p.later for p in pairs if p.link in LINKS[2:6] or (p.link == "same" and "problem:" in p.earlier)]
    quiet = [
        sentence
        for example in labels.read(data / "train", {})
        if not any(label.flags or label.name in ("forget", "event", "problem") for label in example.labels)
        for sentence in re.split(r"(?<=[.!?])\s+|\n", example.text)
        if 3 < len(sentence.strip()) < 200
    ]
    unknown = -1.0
    rows = [(text, 1.0, 0.0) for text in chance.sample(changes, SIGNS)]
    rows += [(text, 0.0, 0.0) for text in chance.sample(quiet, SIGNS)]
    rows += [(p.later, unknown, float(p.link == "forgets")) for p in pairs if p.link == "forgets" or not p.earlier]
    rows += [(text, unknown, 0.0) for text in chance.sample(ordinary, 2 * SIGNS)]
    chance.shuffle(rows)
    states = sentence_states(encoder, tokenizer, [text for text, _, _ in rows])
    wanted, held = torch.tensor([row[1:] for row in rows]), len(rows) // HELD_OUT
    head, steps = Head(encoder.width, 2), 3000
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / steps)
        drawn = torch.randint(held, len(rows), (128,))
        is_known = (wanted[drawn] != unknown).float()
        optimiser.zero_grad()
        torch.autograd.backward(
            functional.binary_cross_entropy_with_logits(head(states[drawn]), wanted[drawn], is_known)
        )
        optimiser.step()
    chances = head.eval()(states[:held]).sigmoid()
    for sign, name in enumerate(("change", "wish")):
        for least in (0.05, 0.1, 0.2, 0.35, 0.5):
            found, others = ((chances[wanted[:held, sign] == it, sign] >= least).float().mean() for it in (1, 0))
            print(f"{name} from {least}: {found:.0%} of those that are, {others:.0%} of the others")
    return head


@torch.no_grad()
def report(judge: Judge, gist: Gist, tokenizer: Tokenizer, held: list[Pair]) -> Tensor:
    sequences = [sequence(tokenizer, pair) for pair in held]
    chances = torch.cat([judge(sequences[at : at + BATCH]).softmax(-1) for at in range(0, len(held), BATCH)])
    right = torch.tensor([LINKS.index(pair.link) for pair in held])
    print(f"{len(held)} held pairs, {(chances.argmax(1) == right).float().mean():.1%} right")
    kinds = {"same": [1], "ends": [2, 3, 4, 5], "corrects": [5], "forgets": [6]}
    for name, links in kinds.items():
        is_it = torch.isin(right, torch.tensor(links))
        for least in (0.5, 0.7, 0.8, 0.9, 0.95):
            found = chances[:, links].sum(1) >= least
            print(f"{name} from {least}: precision {is_it[found].float().mean():.0%}", end=", ")
            print(f"recall {found[is_it].float().mean():.0%}")
    related = [pair for pair in held if pair.link != "unrelated" and pair.earlier and not pair.just_said]
    scores = gists(gist, tokenizer, [p.later for p in related]) @ gists(gist, tokenizer, [p.earlier for p in related]).T
    for least in (0.15, 0.2, 0.25, 0.3, 0.4, 0.5):
        print(f"gist from {least}: {(scores.diag() >= least).float().mean():.0%} of related pairs", end=", ")
        print(f"{(scores >= least).float().mean():.1%} of all")
    return chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="more ordinary talk, as JSON Lines of {text}")
    parser.add_argument("--data", type=Path, default=HERE / "data")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--work", type=Path, default=HERE.parent / ".tools/reader")
    options = parser.parse_args()

    folder = MODELS / "reader"
    tokenizer = tokenizer_of(folder)
    files: list[list[Pair]] = []
    held: list[Pair] = []
    for path in sorted((options.data / "pairs").glob("*.txt")):
        files.append([])
        for _, block in labels.blocks(path):
            (files[-1] if zlib.crc32(block.encode()) % HELD_OUT else held).extend(parse_group(block))
    training = [pair for pairs in files for pair in pairs]
    print(f"{len(training)} pairs to train on")
    torch.manual_seed(0)
    judge = Judge(folder)
    gist = Gist(judge.encoder.words)
    train_gist(gist, tokenizer, training)
    chances_of = map(random.Random, range(options.epochs))
    ordinary, given = talk(options.data, options.corpus), training + as_said(training)
    epochs = [
        given + strangers(files, it) + alone(training, it) + bystanders(training, ordinary, it) for it in chances_of
    ]
    options.work.mkdir(parents=True, exist_ok=True)
    train_judge(judge, tokenizer, epochs, options.work / "judge.pt")
    signs = train_signs(Shipped(folder).eval(), tokenizer, training, options.data, ordinary)

    named = judge.tensors() | {f"heads.signs.{name}": one.data for name, one in signs.named_parameters()}
    named |= {f"heads.gist.{name}": one.data for name, one in gist.project.named_parameters()}
    save_file(export.in_bytes(named), folder / "judge.safetensors")
    chances = report(judge, gist, tokenizer, held)
    export.write_verdicts(MODELS / "tests/it/trainer-verdicts.jsonl", held[::20], chances[::20])


if __name__ == "__main__":
    main()
