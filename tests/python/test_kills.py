"""Short runs of the harness that kills a busy server."""

import subprocess
import sys
from pathlib import Path

from conftest import Postgres, Retentio

HARNESS = Path(__file__).parents[2] / "bench/faults/kills.py"


def survives(*arguments: str) -> None:
    done = subprocess.run([sys.executable, HARNESS, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_nothing_acknowledged_is_lost(retentio: Retentio) -> None:
    survives(retentio.binary, "--kills", "8")


def test_nothing_acknowledged_is_lost_on_postgres(retentio: Retentio, postgres: Postgres) -> None:
    survives(retentio.binary, "--kills", "5", "--store", postgres.address)
