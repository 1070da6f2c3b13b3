"""Local workers may die, hang or never start, and the work is still done or stopped."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from adsopt.pipeline.executor import LocalExecutor


def in_worker(work, parent, item):
    """In the parent it is slow, so that a worker is sent the first item."""
    if os.getpid() == parent:
        time.sleep(0.1)
        return "here"
    return work()


def succeed():
    print("a library's chatter")
    return "there"


def fail():
    raise ValueError


def die_while_sending():
    os.write(1, b"\x80\x04B\xff\xff\x00\x00the beginning of a long result")
    os.kill(os.getpid(), 9)


def who_did(work):
    with LocalExecutor(2) as executor:
        first, _ = executor.map(partial(in_worker, work, os.getpid()), [0, 1])
    return first


def is_alive(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and " Z " not in status.read_text()


def test_results_come_in_the_order_of_the_calls():
    with LocalExecutor(3) as executor:
        assert list(executor.map(pow, range(50), [2] * 50)) == [n * n for n in range(50)]


def test_a_worker_runs_no_file_of_the_current_folder():
    Path("signal.py").write_text("open('ran', 'w')")
    assert who_did(succeed) == "there"
    assert not Path("ran").exists()


@pytest.mark.parametrize("work", [fail, die_while_sending])
def test_this_process_takes_over_from_a_worker(work):
    assert who_did(work) == "here"


def interrupt_the_parent(parent, item):
    if os.getpid() != parent:
        Path("draft").write_text(str(os.getpid()))
        Path("draft").rename("worker")
        time.sleep(3600)
    while not Path("worker").exists():
        time.sleep(0.01)
    raise KeyboardInterrupt


def test_ctrl_c_does_not_wait_for_a_workers_task():
    with pytest.raises(KeyboardInterrupt), LocalExecutor(2) as executor:
        list(executor.map(partial(interrupt_the_parent, os.getpid()), [0, 1]))
    assert not is_alive(Path("worker").read_text())


def test_a_worker_ends_when_its_parent_is_killed():
    task = "import os, time; print(os.getpid(), flush=True); time.sleep(3600)"
    script = (
        "from adsopt.pipeline.executor import LocalExecutor\n"
        f"list(LocalExecutor(2).map(exec, [{task!r}, 'import time; time.sleep(3600)']))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        assert is_alive(int(parent.stderr.readline()))
        parent.kill()
        assert parent.stderr.read() == b""  # it ends only when the worker has closed it too


def test_without_a_worker_this_process_does_it_all(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(subprocess, "Popen", refuse)
    assert who_did(succeed) == "here"
