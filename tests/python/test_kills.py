"""A short run of the harness that kills a busy server."""

import subprocess
import sys
from pathlib import Path


def test_nothing_acknowledged_is_lost(retentio):
    harness = Path(__file__).parents[2] / "bench/faults/kills.py"
    done = subprocess.run([sys.executable, harness, retentio.binary, "--kills", "15"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
