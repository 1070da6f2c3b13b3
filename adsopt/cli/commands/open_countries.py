from typing import TYPE_CHECKING

import click

from adsopt.cli.options import choice, with_crew, with_database, with_request
from adsopt.domain.names import OpeningMethod

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


@click.command("open-countries")
@click.option("--method", type=choice(OpeningMethod), help="Default: the configured one.")
@with_request
@with_database
@with_crew
def command(
    database: "Database", request: "Request", method: OpeningMethod | None, output_format: str
) -> None:
    """Suggest the closed countries that each campaign should open.

    The best few go to opportunity_suggestions, each with its evidence and its latest trend.
    forecast scores the revenue to expect above the ROI floor; ranking, impressions at other hotels.
    """
    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish, print_destination, print_rows
    from adsopt.cli.summaries.growth import log_gaps, print_openings
    from adsopt.jobs.open_countries import open_countries

    with progress() as report:
        openings = open_countries(database, request, method, report)
    if output_format == "table":
        print_openings(openings)
        print_destination(database.name, openings.why_unpublished)
    else:
        print_rows(openings.rows(), output_format)
        log_gaps(openings.gaps)
    finish(openings.faults)
