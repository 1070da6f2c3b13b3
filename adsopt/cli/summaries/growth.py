"""Countries to open and cold-start curves, each in a screenful."""

import logging
from collections.abc import Hashable
from typing import Any

import click
import pandas as pd

from adsopt.cli.output import print_rows, print_table
from adsopt.domain.money import amount, bid_text, counted, some
from adsopt.jobs.coldstart_init import ColdStart
from adsopt.jobs.open_countries import Openings
from adsopt.pipeline.side_steps import Omission

log = logging.getLogger(__name__)

NAMED = 3
TRENDS = {1: "rising", -1: "falling"}
VALIDATION_KEY = """
Log error  the mean absolute log of predicted over observed clicks; 0.69 is a factor of two
Clicks     the mean absolute error, in clicks a day
Coverage   90% intervals that held the observed clicks, allowing for their own luck"""
Row = dict[Hashable, Any]


def print_openings(openings: Openings, most: int) -> None:
    rows, counts = openings.suggestions, openings.counts()
    click.secho(f"Countries to open on {openings.as_of}, by {openings.method}", bold=True)
    click.echo(
        f"{counted(counts['suggestions'], 'suggestion')} for "
        f"{counted(counts['campaigns'], 'campaign')}"
    )
    is_forecast = openings.method == "forecast"
    title, shown = "Suggestions", rows
    if len(rows) > most:  # by clicks or impressions, which compare across currencies
        shown = rows[rows.priority == 1].nlargest(
            most, "expected_clicks" if is_forecast else "score"
        )
        title = f"The busiest first choices ({len(shown)} of {counts['campaigns']:,})"
    figures = [">Surplus", ">90% interval", ">Cost", "In"] if is_forecast else [">Score"]
    if len(shown):
        headers = ["Campaign", "Open", *figures, ">Hotels", ">Clicks", "Trend"]
        print_table(title, headers, [_opening(row) for row in shown.to_dict("records")])
        if is_forecast:
            click.echo("Surplus is revenue a day above what the ROI floor asks.")
        click.echo("Hotels and clicks are the evidence: what that country brought in the window.")
    _print_omitted("Without a suggestion", openings.omitted)


def _opening(row: Row) -> list[str]:
    figures = [amount(row["score"])]
    if row["method"] == "forecast":
        interval = f"{amount(row['score_low'])} to {amount(row['score_high'])}"
        figures += [interval, amount(row["expected_cost"]), row["currency"]]
    return [
        f"{row['hotel_id']} {row['metasearch']}",
        row["user_country"],
        *figures,
        f"{row['evidence_hotels']:,}",
        f"{row['evidence_clicks']:,.0f}",
        TRENDS.get(row["trend"], "-"),
    ]


def print_cold_start(cold: ColdStart, most: int) -> None:
    counts = cold.counts()
    click.secho(f"Cold start on {cold.as_of}, by the {cold.method} method", bold=True)
    if not (counts["curves"] or cold.omitted or cold.faults):
        click.echo(
            f"No campaign has {cold.country} closed."
            if cold.country
            else "Every open sub-campaign has observations, so none needs a curve."
        )
        return
    click.echo(
        f"{counted(counts['curves'], 'curve')} for {counted(counts['campaigns'], 'campaign')}"
    )
    starts = cold.curves[cold.curves.is_starting_bid]
    if len(starts):
        shown = starts.nlargest(most, "clicks").sort_index()
        headers = ["Campaign", "Sub-campaign", ">Bid", ">Clicks", ">90% interval", ">Cost", "In"]
        title = f"Starting bids, and a day at each ({len(shown)} of {len(starts):,})"
        print_table(title, headers, map(_start, shown.to_dict("records")))
    _print_omitted("Without a curve", cold.omitted)


def _start(row: Row) -> list[str]:
    return [
        f"{row['hotel_id']} {row['metasearch']}",
        f"{row['user_country']} {row['device']}",
        bid_text(row["bid"]),
        amount(row["clicks"]),
        f"{amount(row['clicks_low'])} to {amount(row['clicks_high'])}",
        "unknown" if pd.isna(row["cost"]) else amount(row["cost"]),
        row["currency"],
    ]


def log_omitted(omitted: list[Omission]) -> None:
    """For CSV and JSON output, which has no row for an omitted campaign."""
    for campaigns, why in _by_reason(omitted):
        log.info("%s: %s", campaigns, why)


def _print_omitted(title: str, omitted: list[Omission]) -> None:
    if omitted:
        print_table(title, ["Campaigns", "Why"], _by_reason(omitted))


def _by_reason(omitted: list[Omission]) -> list[tuple[str, str]]:
    campaigns: dict[str, list[str]] = {}
    for campaign, why in omitted:
        campaigns.setdefault(why, []).append(campaign)
    return [(some(names, NAMED), why) for why, names in campaigns.items()]


def print_validation(hotels: int, errors: pd.DataFrame, output_format: str) -> None:
    if output_format != "table":
        print_rows(errors, output_format)
        return
    hidden, compared = errors.hidden.max(), errors.compared.max()
    click.secho("Cold start, with each country hidden in turn", bold=True)
    click.echo(
        f"{counted(hidden, 'sub-campaign')} of {counted(hotels, 'hotel')}, at their own bids over "
        f"the last 28 days; {compared:,} compared"
    )
    rows = [
        [row["method"], f"{row['predicted']:,}"]
        + [
            "-" if pd.isna(row[name]) else format(row[name], layout)
            for name, layout in (("log_error", ".2f"), ("clicks_error", ".2f"), ("coverage", ".0%"))
        ]
        for row in errors.to_dict("records")
    ]
    print_table("Errors", ["Method", ">Predicted", ">Log error", ">Clicks", ">Coverage"], rows)
    click.echo(VALIDATION_KEY)
