"""The shifts in demand, in a screenful."""

import math

import click

from adsopt.cli.output import print_table
from adsopt.domain.money import counted
from adsopt.jobs.monitor_trends import Trends
from adsopt.trends.calibrated import FEWEST_DAYS

SHOWN = 10


def print_trends(trends: Trends) -> None:
    counts = trends.counts()
    span = f"from {trends.dates[0]:%Y-%m-%d} to {trends.last_day}"
    click.secho(f"Demand {span}, by the {trends.detector} detector", bold=True)
    click.echo(
        f"{counted(counts['series'], 'pair of countries', 'pairs of countries')}: "
        f"{counted(counts['rises'], 'rise')}, {counted(counts['falls'], 'fall')}"
    )
    short = ((trends.series.hotels > 0).sum(axis=1) < FEWEST_DAYS).sum()
    if short and trends.detector == "calibrated":
        click.echo(f"Too new or too thin to judge: {counted(short, 'pair')}")
    newest = trends.detections.sort_values("detected_on", ascending=False, kind="stable")
    rows = [
        [
            shift["hotel_country"],
            shift["user_country"],
            "from none" if math.isnan(shift["factor"]) else f"{shift['factor'] - 1:+.0%}",
            shift["started_on"],
            shift["detected_on"],
        ]
        for shift in newest.head(SHOWN).to_dict("records")
    ]
    if rows:
        headers = ["Hotels in", "Users from", ">Change", "Since", "Detected"]
        print_table(f"Newest shifts ({len(rows)} of {len(newest)})", headers, rows)
