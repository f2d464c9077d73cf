"""The `retentio` command."""

import shutil
import signal
import sys
import sysconfig

from retentio._native import run_command


def main() -> int:
    # Python's handler only sets a flag, which nothing would read until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Hooks start this program again, which `python -m retentio` gives no path for.
    program = shutil.which(sys.argv[0]) or shutil.which("retentio", path=sysconfig.get_path("scripts"))
    return run_command([program or "retentio", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
