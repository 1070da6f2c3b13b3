from pathlib import Path
from typing import Any

import click

from adsopt.cli.options import choice, config_option, format_option, plot_option
from adsopt.domain.names import Strategy
from adsopt.simulation.recipe import Auction, Scenario, TrafficLevel


@click.command("simulate", context_settings={"show_default": True})
@click.option(
    "--strategy",
    "strategies",
    type=choice(Strategy),
    multiple=True,
    help="Repeatable. Default: the configured one.",
)
@click.option("--scenario", type=choice(Scenario), default="steady", help="What goes wrong.")
@click.option("--auction", type=choice(Auction), default="mixed", help="The shape of the curves.")
@click.option(
    "--traffic", type=choice(TrafficLevel), default="thin", help="busy is ten times thin."
)
@click.option("--campaigns", type=click.IntRange(1, 500), default=16, help="In each market.")
@click.option("--nights", type=click.IntRange(1, 365), default=21, help="In each market.")
@click.option("--seeds", type=click.IntRange(1, 100), default=3, help="How many markets.")
@click.option("--first-seed", type=click.IntRange(0), default=1, help="The first market's seed.")
@click.option(
    "--open-on",
    type=click.IntRange(1, 365),
    metavar="NIGHT",
    help="Open a country in every campaign on this night, and compare its priors: zero, combine "
    "and pooled. Default strategies: gcb-safe and pooled.",
)
@plot_option("regret and breaches by night")
@format_option
@config_option
def command(plot: Path | None, output_format: str, config: Path | None, **terms: Any) -> None:
    """Score strategies on simulated markets whose truth is known.

    Each strategy bids night after night through the real job, beside holding the bids, a simple
    rule and the clairvoyant. It uses your settings, and never touches your database.
    """
    if terms["open_on"] and terms["open_on"] > terms["nights"]:
        raise click.UsageError("--open-on lies after the last night. Lower it, or raise --nights.")

    from adsopt.cli.logs import progress, start_logging
    from adsopt.cli.output import finish
    from adsopt.cli.summaries.priors import print_prior_scores
    from adsopt.cli.summaries.simulation import print_scores
    from adsopt.settings import load_settings
    from adsopt.simulation.experiment import Experiment
    from adsopt.simulation.scores import faults

    start_logging()
    experiment = Experiment(load_settings(config), **terms)
    with progress() as report:
        tallies = experiment.run(report)
    print_tallies = print_prior_scores if experiment.open_on else print_scores
    print_tallies(tallies, experiment.title, output_format)
    if plot:
        from adsopt.simulation.plot import save_plot

        save_plot(tallies, experiment.title, plot)
    finish(faults(tallies))
