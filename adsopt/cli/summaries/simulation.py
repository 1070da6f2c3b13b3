"""The scores of a simulation."""

import click
import pandas as pd

from adsopt.cli.output import print_rows, print_table
from adsopt.simulation.scores import figures

SIMULATED = "These figures come from simulated markets. They are no forecast for real campaigns."
COLUMNS = {
    "revenue": "Revenue",
    "breaches": "Breaches",
    "breaches_caused": "Caused",
    "advised": "Advised",
    "roi_coverage": "Coverage",
}
KEY = """
Regret     revenue lost against the clairvoyant; what is earned outside a limit counts for less
Revenue    all that was earned, as a share of the clairvoyant's
Breaches   campaign-days over 2% under the ROI floor or over the budget
Caused     campaign-days with a breach that holding the first bids would have avoided
Advised    open sub-campaigns that got a bid
Coverage   90% ROI intervals that held the true ROI
Oversteps  bids that moved by more than the allowed step, which the clairvoyant ignores"""


def print_scores(tallies: pd.DataFrame, title: str, output_format: str) -> None:
    """A table pools the seeds; CSV and JSON give a row for each."""
    by_seed = figures(tallies, ["policy", "seed"])
    if output_format != "table":
        print_rows(by_seed, output_format)
        click.echo(SIMULATED, err=True)
        return
    regrets = by_seed.groupby("policy").regret
    least, most = regrets.min(), regrets.max()
    rows = [
        [
            scores["policy"],
            _percent(scores["regret"]),
            f"{least[scores['policy']]:.1f} to {most[scores['policy']]:.1f}",
            *(_percent(scores[name]) for name in COLUMNS),
            f"{scores['oversteps']:,}",
        ]
        for scores in figures(tallies, ["policy"]).to_dict("records")
    ]
    numbers = ["Regret", "By seed", *COLUMNS.values(), "Oversteps"]
    print_table(title, ["Policy", *(f">{header}" for header in numbers)], rows)
    click.echo(f"{KEY}\n\n{SIMULATED}")


def _percent(value: float) -> str:
    return "-" if pd.isna(value) else f"{value:.1f}%"
