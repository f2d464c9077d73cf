"""What the built binary says of itself, on a scratch store and with no models."""

from __future__ import annotations

import json
import os
import re
import subprocess
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


class Program:
    def __init__(self, binary: Path, scratch: Path) -> None:
        self._binary, self._scratch = binary, scratch
        self._variables = {name: value for name, value in os.environ.items() if not name.startswith("RETENTIO_")}
        self._variables["XDG_CONFIG_HOME"] = str(scratch)

    def help(self, command: Sequence[str]) -> str:
        return subprocess.check_output([self._binary, *command, "-h"], env=self._variables, text=True)

    def complaint_about(self, settings: str) -> str:
        """The error that a settings file gets, if any."""
        file = self._scratch / "settings.toml"
        file.write_text(settings)
        command = [str(self._binary), "--config", str(file), "completions", "bash"]
        return subprocess.run(command, env=self._variables, capture_output=True, text=True, check=False).stderr

    def pages(self, *paths: str) -> list[str]:
        """What one server answers to each, in turn."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with self._running("serve", "--listen", "127.0.0.1:0") as (_, output):
            url = next(found[0] for line in output if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            return [direct.open(url + path).read().decode() for path in paths]

    def mcp_tools(self) -> Any:
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}}
        messages: list[dict[str, Any]] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ]
        with self._running("mcp", "--entity", "ana") as (requests, output):
            print(*(json.dumps({"jsonrpc": "2.0", **one}) for one in messages), sep="\n", file=requests, flush=True)
            replies = (json.loads(line) for line in output if line.startswith("{"))
            return next(reply for reply in replies if reply.get("id") == 2)["result"]["tools"]

    @contextmanager
    def _running(self, *arguments: str) -> Iterator[tuple[IO[str], IO[str]]]:
        variables = self._variables | {
            "RETENTIO_STORE": str(self._scratch / "memory.db"),
            "RETENTIO_EMBEDDER_PROVIDER": "none",
            "RETENTIO_RERANKER_ENABLED": "false",
        }
        pipe, command = subprocess.PIPE, [str(self._binary), *arguments]
        with subprocess.Popen(
            command, env=variables, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        ) as run:
            assert run.stdin and run.stdout
            try:
                yield run.stdin, run.stdout
            finally:
                run.kill()
