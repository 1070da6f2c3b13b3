from typing import TYPE_CHECKING

import click

from adsopt.cli.options import choice, with_crew, with_database, with_request
from adsopt.domain.names import Strategy

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


@click.command("suggest-bids")
@click.option("--strategy", type=choice(Strategy), help="Default: the configured one.")
@with_request
@with_database
@with_crew
def command(
    database: "Database", request: "Request", strategy: Strategy | None, output_format: str
) -> None:
    """Write tonight's bid for every open sub-campaign.

    The bids earn the most while each campaign keeps its ROI floor and its budget. They go to
    bid_suggestions, and each campaign's forecast and reason to campaign_plans.
    """
    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish, print_destination, print_rows
    from adsopt.cli.summaries.bids import print_bids
    from adsopt.jobs.suggest_bids import suggest_bids

    with progress() as report:
        night = suggest_bids(database, request, strategy, report)
    if output_format == "table":
        print_bids(night)
        print_destination(database.name, night.why_unpublished)
    else:
        print_rows(night.rows(), output_format)
    finish(night.faults)
