"""The shifts in demand, in a screenful."""

import math
from datetime import timedelta

import click

from adsopt.cli.output import print_table
from adsopt.domain.money import counted
from adsopt.jobs.monitor_trends import Trends
from adsopt.trends.calibrated import FEWEST_DAYS

WIDESPREAD_WEEKS, WIDESPREAD_COUNTRIES = 6, 3


def print_trends(trends: Trends, most: int) -> None:
    counts = trends.counts()
    span = f"from {trends.dates[0]:%Y-%m-%d} to {trends.last_day}"
    click.secho(f"Demand {span}, by the {trends.method} detector", bold=True)
    click.echo(
        f"{counted(counts['series'], 'pair of countries', 'pairs of countries')}: "
        f"{counted(counts['rises'], 'rise')}, {counted(counts['falls'], 'fall')}"
    )
    short = ((trends.series.hotels > 0).sum(axis=1) < FEWEST_DAYS).sum()
    if short and trends.method == "calibrated":
        click.echo(f"Too new or too thin to judge: {counted(short, 'pair')}")
    _print_widespread(trends, most)
    newest = trends.detections.sort_values("detected_on", ascending=False, kind="stable")
    rows = [
        [
            shift["hotel_country"],
            shift["user_country"],
            "from none" if math.isnan(shift["factor"]) else f"{shift['factor'] - 1:+.0%}",
            shift["started_on"],
            shift["detected_on"],
        ]
        for shift in newest.head(most).to_dict("records")
    ]
    if rows:
        headers = ["Hotels in", "Users from", ">Change", "Since", "Detected"]
        print_table(f"Newest shifts ({len(rows)} of {len(newest)})", headers, rows)


def _print_widespread(trends: Trends, most: int) -> None:
    """Names user countries whose demand moved the same way in several hotel countries."""
    since = trends.last_day - timedelta(weeks=WIDESPREAD_WEEKS)
    recent = trends.detections[trends.detections.detected_on > since.isoformat()]
    moves = recent.groupby(["user_country", "direction"], as_index=False).agg(
        countries=("hotel_country", "nunique"), factor=("factor", "median")
    )
    wide = moves[moves.countries >= WIDESPREAD_COUNTRIES].dropna().nlargest(most, "countries")
    for move in wide.to_dict("records"):
        click.echo(
            f"Widespread in the last {WIDESPREAD_WEEKS} weeks: users from {move['user_country']}, "
            f"about {move['factor'] - 1:+.0%} in {move['countries']} hotel countries"
        )
