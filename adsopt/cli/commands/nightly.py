from typing import TYPE_CHECKING

import click

from adsopt.cli.options import with_crew, with_database, with_request

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


@click.command("nightly")
@with_request
@with_database
@with_crew
def command(database: "Database", request: "Request", output_format: str) -> None:
    """Run trends, openings, cold start and bids: the one line for cron.

    Each step uses its configured method, and writes what its own command would. If a step beside
    the bids fails, the others are still written, and the exit code is 3.
    """
    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish
    from adsopt.cli.summaries.nightly import print_night, print_night_rows
    from adsopt.jobs.nightly import nightly

    with progress() as report:
        night = nightly(database, request, report)
    if output_format == "table":
        print_night(night, database.name)
    else:
        print_night_rows(night, output_format)
    finish(night.faults)
