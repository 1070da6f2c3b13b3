"""Local workers may die, hang or never start, and the work is still done or stopped."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from adsopt.pipeline.processes import local_workers


def here(item):
    """Slow enough that a worker is sent the first item."""
    time.sleep(0.1)
    return "here"


def there(item):
    return "there"


def die_while_sending(item):
    def kill_in_send(thread):
        while "_send" not in sys._current_frames()[thread].f_code.co_name:
            pass
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=kill_in_send, args=[threading.get_ident()]).start()
    return bytes(200_000_000)


def who_did(work):
    with local_workers(1) as workers:
        return dict(workers.side_by_side(here, work, [0, 1]))[0]


def test_a_worker_runs_no_file_of_the_current_folder(monkeypatch):
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    Path("signal.py").write_text("open('ran', 'w')")
    assert who_did(there) == "there"
    assert not Path("ran").exists()


def test_a_worker_that_is_killed_while_it_sends_is_taken_over_from():
    assert who_did(die_while_sending) == "here"


def test_ctrl_c_does_not_wait_for_a_workers_task():
    def interrupt(item):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), local_workers(1) as workers:
        list(workers.side_by_side(interrupt, time.sleep, [3600, 3600]))
    assert not multiprocessing.active_children()


def test_without_a_worker_this_process_does_it_all(monkeypatch):
    def refuse(process):
        raise OSError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", refuse)
    assert who_did(there) == "here"
