"""What the demo says before and after its night."""

import shlex

import click

from adsopt.domain.money import counted
from adsopt.domain.names import COUNTRY, campaign_name
from adsopt.simulation.market import Market
from adsopt.simulation.tables import opening_rows
from adsopt.store.db.database import Database


def print_introduction(market: Market, history_days: int) -> None:
    hotels = counted(len(set(market.campaigns.hotel_id)), "hotel")
    click.echo(f"A simulated agency: {hotels}, with {history_days} days of history.")
    for shift in market.recipe.shifts:
        click.echo(
            f"Searches from {', '.join(shift.countries)} changed by {shift.demand - 1:+.0%} "
            f"on {market.date(shift.day)}."
        )
    opened = opening_rows(market, 0, ~market.subs.is_open)
    for hotel, metasearch, country in opened[COUNTRY].to_numpy():
        click.echo(f"{campaign_name(hotel, metasearch)} opens {country} today.")
    click.echo("Every figure below is simulated.\n")


def print_next_steps(market: Market, database: Database) -> None:
    hotel = market.campaigns.hotel_id[0]
    demo = f"--database {shlex.quote(str(database.url))}"
    steps = {
        "Why these bids": f"explain {hotel} {demo}",
        "The night, as HTML": f"report {demo}",
        "Is the data sound": f"check {demo}",
        "Countries to open": f"open-countries --hotel {hotel} {demo}",
        "The theses' bids": f"suggest-bids --strategy gcb-safe {demo}",
        "Strategies compared": "simulate",
    }
    click.secho("\nTry next", bold=True)
    for purpose, words in steps.items():
        click.echo(f"{purpose:<21}adsopt {words}")
