"""Regret and breaches, night by night."""

from io import BytesIO
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from adsopt.simulation.scores import figures

PANELS = {
    "regret": "Regret: revenue lost against the clairvoyant",
    "breaches": "Breaches: campaigns outside a limit",
    "breaches_caused": "Breaches that holding would have avoided",
}
BASELINE_LINES = {
    "hold": {"color": "0.45", "linestyle": "--"},
    "rule": {"color": "tab:brown", "linestyle": "-."},
    "clairvoyant": {"color": "black", "linestyle": ":"},
}


def draw_scores(tallies: pd.DataFrame, title: str, file_format: str) -> bytes:
    """A line for each policy over all seeds, in a band from the best seed to the worst."""
    figure = Figure(figsize=(13, 4.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(PANELS)), PANELS, strict=True):
        _draw_panel(axes, tallies, name)
    figure.suptitle(title)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False
    )
    content = BytesIO()
    figure.savefig(content, format=file_format, dpi=130)
    return content.getvalue()


def _draw_panel(axes: Axes, tallies: pd.DataFrame, name: str) -> None:
    for policy, played in tallies.groupby("policy", sort=False):
        nights = figures(played, ["night"])
        seeds = figures(played, ["seed", "night"]).groupby("night")[name]
        style: dict[str, Any] = BASELINE_LINES.get(str(policy), {"linewidth": 2})
        marker = "o" if len(nights) == 1 else ""
        (line,) = axes.plot(nights.night, nights[name], marker=marker, label=policy, **style)
        color = line.get_color()
        axes.fill_between(nights.night, seeds.min(), seeds.max(), color=color, alpha=0.1, lw=0)
    axes.set(title=PANELS[name], xlabel="Night")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
