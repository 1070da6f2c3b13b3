"""Countries to open and cold-start curves, each in a screenful."""

import logging
from collections.abc import Hashable
from typing import Any

import click
import pandas as pd

from adsopt.cli.output import print_table
from adsopt.domain.money import amount, bid_text, counted, some
from adsopt.jobs.coldstart_init import ColdStart
from adsopt.jobs.open_countries import Openings
from adsopt.pipeline.side_steps import Gap

log = logging.getLogger(__name__)

NAMED = 3
TRENDS = {1: "rising", -1: "falling"}
Row = dict[Hashable, Any]


def print_openings(openings: Openings, most: int = 10) -> None:
    rows, counts = openings.suggestions, openings.counts()
    click.secho(f"Countries to open on {openings.as_of}, by {openings.method}", bold=True)
    click.echo(
        f"{counted(counts['suggestions'], 'suggestion')} for "
        f"{counted(counts['campaigns'], 'campaign')}"
    )
    is_forecast = openings.method == "forecast"
    title, shown = "Suggestions", rows
    if len(rows) > most:  # by clicks or impressions, which no currency can distort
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
    _print_gaps("Without a suggestion", openings.gaps)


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


def print_cold_start(cold: ColdStart, most: int = 10) -> None:
    counts = cold.counts()
    click.secho(f"Cold start on {cold.as_of}, by the {cold.method} method", bold=True)
    if not (counts["curves"] or cold.gaps or cold.faults):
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
    _print_gaps("Without a curve", cold.gaps)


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


def log_gaps(gaps: list[Gap]) -> None:
    """CSV and JSON have no row for them."""
    for campaigns, why in _by_reason(gaps):
        log.info("%s: %s", campaigns, why)


def _print_gaps(title: str, gaps: list[Gap]) -> None:
    if gaps:
        print_table(title, ["Campaigns", "Why"], _by_reason(gaps))


def _by_reason(gaps: list[Gap]) -> list[tuple[str, str]]:
    campaigns: dict[str, list[str]] = {}
    for campaign, why in gaps:
        campaigns.setdefault(why, []).append(campaign)
    return [(some(names, NAMED), why) for why, names in campaigns.items()]
