from typing import TYPE_CHECKING

import click

from adsopt.cli.options import choice, with_crew, with_database, with_request
from adsopt.domain.names import ColdStartMethod

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


def _country(_context: click.Context, _option: click.Parameter, given: str | None) -> str:
    if given is None:
        return ""
    from pydantic import TypeAdapter, ValidationError

    from adsopt.settings import Country

    try:
        return TypeAdapter[str](Country).validate_python(given)
    except ValidationError:
        raise click.BadParameter(f"{given!r} is not a two-letter country code, like DE.") from None


@click.command("coldstart-init")
@click.option("--method", type=choice(ColdStartMethod), help="Default: the configured one.")
@click.option(
    "--country",
    metavar="CC",
    callback=_country,
    help="Cover this country, in every campaign in which it is closed.",
)
@click.option(
    "--validate",
    is_flag=True,
    help="Hide each running country in turn, and print both methods' errors. Writes nothing.",
)
@with_request
@with_database
@with_crew
def command(
    database: "Database",
    request: "Request",
    method: ColdStartMethod | None,
    country: str,
    validate: bool,
    output_format: str,
) -> None:
    """Give new sub-campaigns a curve and a safe starting bid.

    It covers the open sub-campaigns that have no observations. Clicks, their interval and cost at
    each of a range of bids go to coldstart_priors.
    """
    if not validate:
        _draw_curves(database, request, method, country, output_format)
    elif method or country or request.publish:
        raise click.UsageError(
            "--validate tries both methods on every country, and writes nothing. "
            "Leave out --method, --country and --publish."
        )
    else:
        _validate(database, request, output_format)


def _draw_curves(
    database: "Database",
    request: "Request",
    method: ColdStartMethod | None,
    country: str,
    output_format: str,
) -> None:
    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish, print_destination, print_rows
    from adsopt.cli.summaries.growth import log_gaps, print_cold_start
    from adsopt.jobs.coldstart_init import coldstart_init

    with progress() as report:
        cold = coldstart_init(database, request, method, country, report)
    if output_format == "table":
        print_cold_start(cold)
        print_destination(database.name, cold.why_unpublished)
    else:
        print_rows(cold.rows(), output_format)
        log_gaps(cold.gaps)
    finish(cold.faults)


def _validate(database: "Database", request: "Request", output_format: str) -> None:
    from adsopt.cli.logs import progress
    from adsopt.cli.output import print_rows
    from adsopt.cli.summaries.priors import print_validation
    from adsopt.pipeline.validation import validate_coldstart

    with progress() as report:
        found = validate_coldstart(database, request, report)
    if output_format == "table":
        print_validation(found.hotels, found.errors)
    else:
        print_rows(found.errors, output_format)
