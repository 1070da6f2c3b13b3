"""Signals and kill -9 leave the last night or a whole new one."""

import os
import signal
from contextlib import contextmanager
from functools import partial
from itertools import count

import numpy as np
import pytest

from tests.nights import (
    MID_READ,
    MID_WRITE,
    NIGHT,
    RESULTS,
    Process,
    before,
    contents,
    mark_as_old,
    old_and_new_night,
    on_each_statement,
    outcomes,
    small_portfolio,
)

KILLS = int(os.environ.get("ADSOPT_TEST_KILLS", "1"))


def kill_throughout(agency, words, tables, make_old):
    """Kill a command at its last commit, and at moments spread back from there to its start."""
    make_old()
    statements = []
    with on_each_statement(statements.append):
        agency.run(*words)
    new = contents(agency, tables)
    last = max(place for place, text in enumerate(statements) if text == "COMMIT")
    for place in np.linspace(last, 0, KILLS).round().astype(int):
        make_old()
        old = contents(agency, tables)
        code, output = Process(agency, words, dying_at(place)).wait()
        assert code == -signal.SIGKILL, output
        assert contents(agency, tables) == old != new, statements[place]
        agency.run(*words)
        assert contents(agency, tables) == new, statements[place]
    assert set(outcomes(agency)) == {"done", "interrupted"}


def dying_at(place):
    places = count()
    return on_each_statement(lambda _: next(places) == place and die())


def die():
    signal.raise_signal(signal.SIGKILL)


def test_a_killed_night_changes_nothing_and_its_rerun_is_whole(agency):
    old_and_new_night(agency)
    kill_throughout(agency, NIGHT, RESULTS, lambda: mark_as_old(agency))


def test_a_killed_import_changes_nothing_and_its_rerun_is_whole(agency):
    tables = small_portfolio()
    tables["observations"].to_csv("report.csv", index=False)
    agency.load(tables)
    words = ["import", "observations", "report.csv"]
    make_old = partial(agency.sql, "UPDATE observations SET impressions = 1000")
    kill_throughout(agency, words, ["observations"], make_old)


def test_status_sees_a_killed_night_before_the_next_run_does(agency, tmp_path):
    old_and_new_night(agency)
    Process(agency, NIGHT, before(MID_WRITE, die)).wait()
    assert "was interrupted" in agency.run("status", expect=1).stderr
    agency.run(*NIGHT)
    assert outcomes(agency) == ["interrupted", "done"]
    assert list(tmp_path.glob("agency.db?*")) == []


@pytest.mark.parametrize(("stop", "moment"), [("SIGINT", MID_READ), ("SIGTERM", MID_WRITE)])
def test_a_signal_rolls_back_and_is_recorded(agency, stop, moment):
    old, _ = old_and_new_night(agency)
    number = signal.Signals[stop]

    @contextmanager
    def signalled():
        signal.signal(number, signal.SIG_DFL)  # a shell ignores SIGINT in its background jobs
        with before(moment, lambda: signal.raise_signal(number)):
            yield

    code, output = Process(agency, [*NIGHT, "--quiet"], signalled()).wait()
    assert code == 128 + number
    assert output.startswith(f"Error: Interrupted by {stop}.")
    assert output.count("\n") == 1
    assert contents(agency) == old
    assert outcomes(agency) == ["interrupted"]
