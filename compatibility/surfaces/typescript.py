"""The TypeScript package, as its own compiler reads it."""

from __future__ import annotations

import subprocess
from pathlib import Path


def lines(package: Path) -> list[str]:
    script = Path(__file__).with_suffix(".js")
    return subprocess.check_output(["node", script, package], text=True).splitlines()
