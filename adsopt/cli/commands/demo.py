from datetime import date
from pathlib import Path

import click


@click.command("demo")
@click.option(
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    default="adsopt-demo.db",
    metavar="FILE",
    help="The SQLite file to fill. Default: adsopt-demo.db.",
)
def command(path: Path) -> None:
    """Run a whole night on a small simulated portfolio.

    It ignores your database and settings, and fills a SQLite file of its own, on which you can
    then try the other commands. It replaces an earlier demo's file, and never any other.
    """
    from adsopt.cli.logs import progress, start_logging
    from adsopt.cli.output import finish
    from adsopt.cli.summaries.demo import print_introduction, print_next_steps
    from adsopt.cli.summaries.nightly import print_night
    from adsopt.jobs.nightly import nightly
    from adsopt.pipeline.request import Request
    from adsopt.simulation.demo import HISTORY_DAYS, demo_market, fill_demo

    start_logging()
    today = date.today()
    market = demo_market(today)
    with progress() as report:
        report("Simulating the portfolio", 0, 1)
        database = fill_demo(market, path)
        night = nightly(database, Request(today), progress=report)
    print_introduction(market, HISTORY_DAYS)
    print_night(night, database.name)
    print_next_steps(market, database)
    finish(night.faults)
