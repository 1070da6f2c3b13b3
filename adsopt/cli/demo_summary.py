"""What the demo says before and after its night."""

import shlex

import click

from adsopt.domain.money import counted
from adsopt.simulation.market import Market
from adsopt.store.database import Database


def print_introduction(market: Market, history_days: int) -> None:
    hotels = counted(len(set(market.campaigns.hotel_id)), "hotel")
    click.echo(f"A simulated agency: {hotels}, with {history_days} days of history.")
    for shift in market.recipe.shifts:
        click.echo(
            f"Searches from {', '.join(shift.countries)} changed by {shift.demand - 1:+.0%} "
            f"on {market.date(shift.day)}."
        )
    click.echo("Every figure below is simulated.\n")


def print_next_steps(market: Market, database: Database) -> None:
    hotel = market.campaigns.hotel_id[0]
    steps = {
        f"suggest-bids --hotel {hotel} --format csv": "one hotel's bids, each with its reason",
        "suggest-bids --strategy gcb-safe": "the theses' strategy, beside the default",
        "simulate": "how the strategies fare, night after night",
    }
    click.secho("\nTry next", bold=True)
    click.echo(f"export ADSOPT_DATABASE_URL={shlex.quote(str(database.url))}")
    width = max(map(len, steps))
    for words, purpose in steps.items():
        click.echo(f"adsopt {words:{width}}  # {purpose}")
