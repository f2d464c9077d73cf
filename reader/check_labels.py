"""Names each labelled example that breaks the format of LABELS.md, and counts the rest."""

import argparse
from collections import Counter
from pathlib import Path

from training.labels import LabelError, blocks, parse
from training.pairs import parse_group


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    turns, empty, faults = 0, 0, 0
    counts: Counter[str] = Counter()
    for path in parser.parse_args().files:
        for line, block in blocks(path):
            try:
                if path.parent.name.startswith("pairs"):
                    links = [pair.link for pair in parse_group(block)]
                    turns += len(links)
                    counts.update(links)
                    continue
                example = parse(block, {})
            except LabelError as error:
                faults += 1
                print(f"{path}:{line}: {error}")
                continue
            if example:
                turns += 1
                empty += not example.labels
                counts.update(label.name for label in example.labels)
    print(f"{turns} turns, {empty} with no label, {faults} faulty")
    print(*(f"{name}={count}" for name, count in counts.most_common()))
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
