"""All four results of a night."""

import json

import click
import pandas as pd

from adsopt.cli.output import print_destination, print_rows, records
from adsopt.cli.summaries.bids import print_bids
from adsopt.cli.summaries.growth import log_gaps, print_cold_start, print_openings
from adsopt.cli.summaries.trends import print_trends
from adsopt.jobs.nightly import NightlyRun

SHOWN = 4  # rows of each step beside the bids; its own command shows more


def print_night(night: NightlyRun, database_name: str) -> None:
    """The bids come last, where the eye lands."""
    if night.trends:
        print_trends(night.trends, SHOWN)
        click.echo()
    if night.openings:
        print_openings(night.openings, SHOWN)
        click.echo()
    if night.cold_start:
        print_cold_start(night.cold_start, SHOWN)
        click.echo()
    print_bids(night.bids)

    results = night.results
    unwritten = {step: r.why_unpublished for step, r in results.items() if r.why_unpublished}
    if len(unwritten) == len(results):
        print_destination(database_name, night.bids.why_unpublished)
        return
    print_destination(database_name, "")
    unwritten |= dict.fromkeys(night.failures | night.failed_writes, "it failed")
    for step, why in unwritten.items():
        click.echo(f"Not written by {step}: {why}.")


def print_night_rows(night: NightlyRun, output_format: str) -> None:
    """JSON has a list for each table. CSV stacks them, and its first column names the table."""
    tables = {}
    if night.trends:
        tables["country_trends"] = night.trends.detections
    for table, result in (
        ("opportunity_suggestions", night.openings),
        ("coldstart_priors", night.cold_start),
    ):
        if result:
            tables[table] = result.rows()
            log_gaps(result.gaps)
    tables["bid_suggestions"] = night.bids.rows()
    if output_format == "json":
        click.echo(json.dumps({name: records(rows) for name, rows in tables.items()}, indent=1))
    else:
        stacked = pd.concat({name: rows.astype(object) for name, rows in tables.items()})
        print_rows(stacked.droplevel(1).reset_index(names="table"), output_format)
