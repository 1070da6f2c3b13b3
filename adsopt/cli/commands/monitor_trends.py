from typing import TYPE_CHECKING

import click

from adsopt.cli.options import choice, with_crew, with_database, with_request
from adsopt.domain.names import Detector

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


@click.command("monitor-trends")
@click.option("--detector", type=choice(Detector), help="Default: the configured one.")
@with_request
@with_database
@with_crew
def command(
    database: "Database", request: "Request", detector: Detector | None, output_format: str
) -> None:
    """Find where demand rose or fell in the last six months.

    Each shift between a user country and a hotel country goes to country_trends, with its
    estimated start and size. With --hotel, only that hotel's demand counts, and nothing is written.
    """
    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish, print_destination, print_rows
    from adsopt.cli.summaries.trends import print_trends
    from adsopt.jobs.monitor_trends import monitor_trends

    with progress() as report:
        trends = monitor_trends(database, request, detector, report)
    if output_format == "table":
        print_trends(trends)
        print_destination(database.name, trends.why_unpublished)
    else:
        print_rows(trends.detections, output_format)
    finish(trends.faults)
