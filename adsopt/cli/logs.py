"""Progress and logs, on stderr: a bar on a terminal, and plain lines under cron."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from adsopt.jobs.request import Progress

log = logging.getLogger("adsopt")
SECONDS_BETWEEN_LINES = 10


def start_logging() -> None:
    on_terminal = sys.stderr.isatty()
    handler = logging.StreamHandler()
    layout = "%(message)s" if on_terminal else "%(asctime)s %(levelname)s %(message)s"
    handler.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))
    log.handlers = [handler]
    log.setLevel(logging.WARNING if on_terminal else logging.INFO)


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )


def _log_lines() -> Progress:
    last_logged: dict[str, float] = {}

    def report(step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if (
            step not in last_logged
            or done == total
            or now - last_logged[step] > SECONDS_BETWEEN_LINES
        ):
            last_logged[step] = now
            log.info("%s: %s of %s", step, f"{done:,}", f"{total:,}")

    return report
