import logging
import math
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from adsopt.cli.options import as_of_option, format_option, plot_option, with_database
from adsopt.domain.names import DEVICES, SUBCAMPAIGN

if TYPE_CHECKING:
    from adsopt.jobs.explain import HotelExplanation
    from adsopt.store.db.database import Database

log = logging.getLogger(__name__)

WHAT_IFS = ("min_roi", "daily_budget")


def _as_limit(_context: click.Context, _option: click.Parameter, given: float | None) -> object:
    if given is not None and not (given >= 0 and math.isfinite(given)):
        raise click.BadParameter("give a number of 0 or more.")
    return given


def _as_metasearch(_context: click.Context, _option: click.Parameter, given: str | None) -> object:
    return given and given.strip().lower()


def _as_country(_context: click.Context, _option: click.Parameter, given: str | None) -> object:
    if given is None:
        return None
    from adsopt.files.countries import read_country
    from adsopt.files.words import BadCellError

    try:
        return read_country(given)
    except BadCellError as error:
        raise click.BadParameter(f"{given!r} {error}.") from None


@click.command("explain")
@click.argument("hotel")
@click.option("--metasearch", metavar="NAME", callback=_as_metasearch, help="Only this campaign.")
@click.option(
    "--country",
    "user_country",
    metavar="CC",
    callback=_as_country,
    help="Only this user country, with each of its bids in full.",
)
@click.option(
    "--device", type=click.Choice(DEVICES, case_sensitive=False), help="Only this device."
)
@click.option(
    "--min-roi", type=float, metavar="X", callback=_as_limit, help="What if this were the floor?"
)
@click.option(
    "--daily-budget",
    type=float,
    metavar="X",
    callback=_as_limit,
    help="What if this were each campaign's daily budget?",
)
@plot_option("the curves")
@as_of_option
@format_option
@with_database
def command(database: "Database", hotel: str, as_of: date, **asked: Any) -> None:
    """Say why a hotel's bids are what they are.

    It plans the hotel as suggest-bids does, and shows the evidence, how much of it is the
    hotel's own, and the limit that binds. It writes nothing to the database.
    """
    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish
    from adsopt.jobs.explain import Question, explain

    focus = {name: asked[name] for name in SUBCAMPAIGN[1:] if asked[name]}
    what_if = {name: asked[name] for name in WHAT_IFS if asked[name] is not None}
    with progress() as report:
        explanation = explain(database, Question(as_of, hotel, focus, what_if), report)
    if asked["plot"]:
        _save_plot(explanation, asked["plot"])
    _print(explanation, asked["output_format"])
    finish(explanation.faults)


def _save_plot(explanation: "HotelExplanation", path: Path) -> None:
    from adsopt.files.saving import save
    from adsopt.report.plot import draw_curves

    save(path, draw_curves(explanation.campaigns, explanation.bids, path.suffix[1:].lower()))
    log.info("The curves are in %s.", path)


def _print(explanation: "HotelExplanation", output_format: str) -> None:
    from adsopt.cli.output import print_rows
    from adsopt.cli.summaries.explanation import print_explanation

    if output_format == "table":
        print_explanation(explanation)
        return
    for caveat in explanation.caveats():
        log.warning("%s", caveat)
    print_rows(explanation.rows(), output_format)
