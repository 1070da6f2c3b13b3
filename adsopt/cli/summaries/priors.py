"""How the cold-start methods compare: on the user's data, and in simulation."""

import click
import pandas as pd

from adsopt.cli.output import print_rows, print_table
from adsopt.cli.summaries.simulation import SIMULATED
from adsopt.domain.money import counted
from adsopt.simulation.openings import opening_figures

VALIDATION_KEY = """
Log error  the mean absolute log of predicted over observed clicks; 0.69 is a factor of two
Clicks     the mean absolute error, in clicks a day
Coverage   90% intervals that held the observed clicks, allowing for their own luck"""
SIMULATION_KEY = """
Revenue  of the new countries, as a share of what the clairvoyant earns in them
ROI      of the new countries, as a share of their floors: under 100%, they miss them
Regret   whole campaigns' revenue lost against the clairvoyant
Caused   campaign-days with a breach that holding the first bids would have avoided"""


def print_validation(hotels: int, errors: pd.DataFrame) -> None:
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


def print_prior_scores(tallies: pd.DataFrame, title: str, output_format: str) -> None:
    """A table pools the seeds; CSV and JSON give a row for each."""
    if output_format != "table":
        print_rows(opening_figures(tallies, ["policy", "seed"]), output_format)
        click.echo(SIMULATED, err=True)
        return
    rows = [
        [policy, *(f"{share:.1f}%" for share in shares)]
        for policy, *shares in opening_figures(tallies, ["policy"]).to_numpy()
    ]
    print_table(title, ["Policy", ">Revenue", ">ROI", ">Regret", ">Caused"], rows)
    click.echo(f"{SIMULATION_KEY}\n\n{SIMULATED}")
