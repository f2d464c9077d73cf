"""Times the hooks from a new process, on a project of 10,000 episodes, beside the commands that bound them.

MESSAGES is the JSON Lines of conversations that `retentio-fit --convert` prints. The commands take turns, and each
waits until the worker of the last has finished, so that they do not share the cores.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

ENTITY = "git.example/acme/shop"
EPISODES = 10_000
#: Longer than a worker stays, so that each hook pays for starting one.
REST_SECONDS = 4.0


def seconds(command: list[str], given: str = "") -> float:
    started = time.perf_counter()
    ran = subprocess.run(command, input=given.encode(), capture_output=True, check=True)
    took = time.perf_counter() - started
    if b"systemMessage" in ran.stdout:
        raise SystemExit(ran.stdout.decode())
    return took


def durable_write(file: Path) -> float:
    started = time.perf_counter()
    with file.open("wb") as output:
        output.write(b"x" * 200)
        output.flush()
        os.fsync(output.fileno())
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("messages", type=Path)
    parser.add_argument("--other", help="another build, whose `recall` is timed on a store of its own")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--keep", type=Path, help="a folder in which the stores are kept between runs")
    options = parser.parse_args()

    cases = [json.loads(line) for line in options.messages.read_bytes().splitlines()]
    said = (message["content"] for case in cases for message in case["messages"] if message["role"] == "user")
    texts = list(dict.fromkeys(text for text in said if len(text.encode()) < 600))[:EPISODES]
    questions = [question["text"] for case in cases for question in case["questions"]]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(["git", "-C", folder, "config", "remote.origin.url", f"https://{ENTITY}"], check=True)
        builds = {"recall": options.binary} | ({"the other's recall": options.other} if options.other else {})
        commands = {name: [build, "--store", f"{folder}/{at}.db"] for at, (name, build) in enumerate(builds.items())}
        lines = "\n".join(json.dumps({"content": text, "session": str(at // 20)}) for at, text in enumerate(texts))
        for command in commands.values():
            seconds([*command, "import", "-", "--entity", ENTITY], lines)

        def hook(name: str, **fields: object) -> float:
            event = {"hook_event_name": name, "session_id": f"at {time.time()}", "cwd": str(folder), **fields}
            took = seconds([*commands["recall"], "hook", "claude-code"], json.dumps(event))
            time.sleep(REST_SECONDS if name != "SessionStart" else 0)
            return took

        times: defaultdict[str, list[float]] = defaultdict(list)
        for question in questions[: options.rounds]:
            times["a capturing hook"].append(hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"}))
            times["--version"].append(seconds([options.binary, "--version"]))
            times["a durable write"].append(durable_write(folder / "written"))
            times["a prompt's hook"].append(hook("UserPromptSubmit", prompt=question))
            times["a start's hook"].append(hook("SessionStart", source="startup"))
            for name, command in commands.items():
                times[name].append(seconds([*command, "recall", "--entity", ENTITY, question]))

    medians = {name: statistics.median(all) for name, all in times.items()}
    print(f"{len(texts)} episodes:", *(f"{name} {1000 * median:.1f} ms;" for name, median in medians.items()))
    bound = 2 * medians["--version"] + medians["a durable write"]
    print(f"capturing, over twice --version and a durable write: {medians['a capturing hook'] / bound:.2f}")
    prompt = medians["a prompt's hook"]
    print(*(f"a prompt, over {name}: {prompt / medians[name]:.2f}" for name in commands), sep="\n")


if __name__ == "__main__":
    main()
