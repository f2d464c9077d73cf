"""Measures the peak memory of importing a large ChatGPT export, with no model loaded.

    python3 bench/import/memory.py target/release/retentio [--megabytes 500] [--zip] [--dry-run]

The export is made up: conversations of 2 to 200 turns of random words, and one of 5,000. It fails unless every message
is imported within the limit. Linux and macOS only.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

LIMIT_MEGABYTES = 300


def conversation(number: int, turns: int, words: list[str], dice: random.Random) -> dict[str, Any]:
    mapping: dict[str, Any] = {"n0": {"id": "n0", "parent": None, "children": ["n1"], "message": None}}
    for turn in range(1, turns + 1):
        is_user = turn % 2 == 1
        text = " ".join(dice.choices(words, k=dice.randint(5, 80) if is_user else dice.randint(50, 700)))
        message = {
            "id": f"n{turn}",
            "author": {"role": "user" if is_user else "assistant", "name": None, "metadata": {}},
            "create_time": 1_700_000_000 + 3_600 * number + turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {"model_slug": "some-model", "citations": [], "finish_details": {"type": "stop"}},
            "recipient": "all",
        }
        children = [f"n{turn + 1}"] if turn < turns else []
        mapping[f"n{turn}"] = {"id": f"n{turn}", "parent": f"n{turn - 1}", "children": children, "message": message}
    return {"title": f"Conversation {number}", "id": f"c{number}", "mapping": mapping, "current_node": f"n{turns}"}


def write_export(path: Path, size: int) -> int:
    """Writes it on one line, as ChatGPT does, and returns how many messages it has."""
    dice = random.Random(1)
    words = ["".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=dice.randint(2, 9))) for _ in range(20_000)]
    messages = number = 0
    with path.open("w") as file:
        while file.tell() < size:
            turns = 5_000 if number == 10 else dice.randint(2, 200)
            file.write((", " if number else "[") + json.dumps(conversation(number, turns, words, dice)))
            messages, number = messages + turns, number + 1
        file.write("]")
    return messages


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--zip", action="store_true", help="import it from a zip")
    parser.add_argument("--dry-run", action="store_true", help="store nothing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        export = Path(name, "conversations.json")
        messages = write_export(export, arguments.megabytes * 10**6)
        size = export.stat().st_size
        if arguments.zip:
            with zipfile.ZipFile(Path(name, "export.zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(export, export.name)
            export = Path(name, "export.zip")
        command = [arguments.binary, "--store", f"{name}/memory.db", "--json", "import", str(export), "--entity", "ana"]
        if arguments.dry_run:
            command.append("--dry-run")
        settings = {"XDG_CONFIG_HOME": name, "RETENTIO_EMBEDDER_PROVIDER": "none"}
        with Path(name, "report.json").open("w+") as output:
            child = subprocess.Popen(command, stdout=output, env=os.environ | settings)
            usage = os.wait4(child.pid, 0)[2]
            output.seek(0)
            imported = json.load(output)["imported"]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    print(f"{size / 10**6:.0f} MB, {imported} of {messages} messages imported, peak resident memory {peak:.0f} MB")
    return 0 if imported == messages and peak < LIMIT_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
