"""The engine in a Python process: its settings, its end, signals and forks."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from retentio import Memory, errors

from .support import python

NO_WORKERS = {"jobs": {"background": False}}


def test_settings_come_from_the_file_the_environment_and_the_caller(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    file = tmp_path / "config/retentio/config.toml"
    file.parent.mkdir(parents=True)
    file.write_text("[context]\nbudget = 111\nencoding = 'cl100k_base'")
    assert Memory().entity("a").context().budget == 111
    monkeypatch.setenv("RETENTIO_CONTEXT_BUDGET", "222")
    assert Memory().entity("a").context().budget == 222
    context = Memory(settings={"context": {"budget": 333}}).entity("a").context()
    assert (context.budget, context.encoding) == (333, "cl100k_base")
    with pytest.raises(errors.InvalidConfigError, match="bugdet"):
        Memory(settings={"context": {"bugdet": 1}})
    with pytest.raises(errors.InvalidConfigError, match="url"):
        Memory(api_key="rtk_1")


def test_tenants_are_apart() -> None:
    with Memory(tenant="north") as north, Memory(tenant="south") as south:
        north.entity("ana").remember("Hello.")
        assert (north.status().episodes, south.status().episodes) == (1, 0)


@pytest.mark.parametrize("ending", ["", "memory.close(); os._exit(0)", "del memory, ana; os._exit(0)"])
def test_background_work_is_finished_before_the_process_ends(ending: str) -> None:
    opening = "import os, retentio; memory = retentio.Memory(); ana = memory.entity('ana')"
    python("-c", f"{opening}; ana.remember('I live in Porto.'); {ending}")
    with Memory(settings=NO_WORKERS) as memory:
        assert memory.jobs().jobs == []
        assert [fact.object for fact in memory.entity("ana").facts().facts] == ["Porto"]


def test_work_that_cannot_be_finished_is_reported_and_kept(caplog: pytest.LogCaptureFixture, tmp_path: Path) -> None:
    (tmp_path / "empty").mkdir()
    with Memory(settings={"embedder": {"model": str(tmp_path / "empty")}}) as memory:
        memory.entity("ana").remember("I live in Porto.")
    assert "stays in the store" in caplog.text
    with Memory(settings=NO_WORKERS) as memory:
        assert "index" in [job.kind for job in memory.jobs().jobs]


def test_other_threads_run_while_a_call_waits() -> None:
    with Memory(settings=NO_WORKERS) as idle, ThreadPoolExecutor() as threads:
        waiting = threads.submit(idle.entity("ana").remember, "I live in Porto.", wait="consolidated")
        while not idle.jobs().jobs:
            pass
        # Only this thread can start the workers for which the other waits.
        with Memory():
            assert waiting.result().episodes[0].state == "consolidated"


def test_ctrl_c_ends_a_wait() -> None:
    script = f"""
import retentio, signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
ana = retentio.Memory(settings={NO_WORKERS}).entity("ana")
ana.remember("Nothing will ever read this.")
try:
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    ana.settle()
except KeyboardInterrupt:
    print(len(ana.episodes().episodes))
"""
    assert python("-c", script).stdout == "1\n"


def test_a_fork_is_refused_and_leaves_its_parent_working() -> None:
    script = """
import os, retentio
ana = retentio.Memory().entity("ana")
ana.remember("Before the fork.", wait="consolidated")
if os.fork():
    assert os.wait()[1] == 0
    print(ana.remember("After the fork.", wait="consolidated").episodes[0].state)
else:
    try:
        ana.recall("fork")
    except retentio.RetentioError as error:
        print(error)
"""
    child, parent = python("-c", script).stdout.splitlines()
    assert "open one in each process" in child and parent == "consolidated"


def test_the_command_shares_the_store_and_has_its_exit_statuses() -> None:
    with Memory() as memory:
        memory.entity("ana").remember("I live in Porto.")
    assert json.loads(python("-m", "retentio", "--json", "facts", "--entity", "ana").stdout)["facts"]
    assert subprocess.run([sys.executable, "-m", "retentio", "nonsense"], capture_output=True).returncode == 2


def interruptible(*arguments: str) -> subprocess.Popen[bytes]:
    """The command as a terminal starts it, even if these tests run in the background, where SIGINT is ignored."""
    return subprocess.Popen(
        [sys.executable, "-m", "retentio", *arguments],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_ends_a_command_that_reads_its_input() -> None:
    with interruptible("remember", "--entity", "ana", "-") as command:
        assert command.stdin
        command.stdin.write(b"more than a pipe holds " * 20_000)
        command.stdin.flush()
        command.send_signal(signal.SIGINT)
        assert command.wait(60) == -signal.SIGINT


def test_ctrl_c_stops_the_server_cleanly() -> None:
    with interruptible("serve", "--listen", "127.0.0.1:0") as command:
        try:
            assert command.stderr
            line = next(line for line in command.stderr if b"http://" in line).decode()
            Memory(url=line[line.index("http://") :].split()[0]).entities()
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 0
        finally:
            command.kill()
