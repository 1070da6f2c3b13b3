"""The curves behind an explanation, as a picture."""

import io

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from adsopt.domain.names import campaign_name
from adsopt.errors import AdsoptError
from adsopt.report import words
from adsopt.report.explanation import Row

BIDS_DRAWN = 3  # of each campaign: those that spend the most
INK, BLUE, ORANGE, GREY = "#1c2733", "#1f5f99", "#b4500f", "#77828e"
MARKS = {
    "current_bid": {"label": "Current", "color": GREY, "linestyle": "--"},
    "suggested_bid": {"label": "Suggested", "color": ORANGE},
    "what_if_bid": {"label": "What if", "color": "tab:purple", "linestyle": ":"},
}
STYLE = {
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "legend.fontsize": "small",
}


def draw_curves(campaigns: pd.DataFrame, bids: pd.DataFrame, file_format: str) -> bytes:
    """For each campaign: revenue against spend, and the click and cost curves of its main bids."""
    drawn = campaigns[campaigns.has_details].to_dict("records")
    if not drawn:
        raise AdsoptError(
            "There is nothing to plot, as no campaign has a forecast. Leave out --plot."
        )
    main = bids.sort_values("expected_cost", ascending=False).groupby("metasearch").head(BIDS_DRAWN)
    columns = main.metasearch.value_counts().max()
    content = io.BytesIO()
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.5 + 3.8 * columns, 5.6 * len(drawn)), layout="constrained")
        parts = figure.subfigures(len(drawn), squeeze=False)[:, 0]
        for part, campaign in zip(parts, drawn, strict=True):
            grid = part.add_gridspec(2, 1 + columns, width_ratios=[1.45] + [1] * columns)
            _draw_frontier(part.add_subplot(grid[:, 0]), campaign)
            subs = main[main.metasearch == campaign["metasearch"]].to_dict("records")
            for column, sub in enumerate(subs, start=1):
                above, below = (part.add_subplot(grid[row, column]) for row in (0, 1))
                _draw_bid(above, below, campaign, sub)
        figure.savefig(content, format=file_format, dpi=110)
    return content.getvalue()


def _draw_frontier(axes: Axes, campaign: Row) -> None:
    far, near, budget = campaign["far_frontier"], campaign["near_frontier"], campaign["budget"]
    axes.plot(far.cost, far.revenue, color=BLUE, linewidth=1, label="Best bids for each spend")
    axes.plot(near.cost, near.revenue, color=BLUE, linewidth=3, label="Within tonight's steps")
    for prefix, label, color in (("current", "Current", GREY), ("expected", "Suggested", ORANGE)):
        point = campaign[f"{prefix}_cost"], campaign[f"{prefix}_revenue"]
        axes.plot(*point, "o", color=color, markersize=8, label=label)
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    floor = campaign["min_roi"]
    axes.axline((0, 0), slope=floor, color=INK, linestyle="--", label=f"ROI floor of {floor:g}")
    if np.isfinite(budget):
        axes.axvline(budget, color=INK, linestyle=":", label=f"Budget of {words.money(budget)}")
    axes.set(
        title=campaign_name(campaign["hotel_id"], campaign["metasearch"]),
        xlabel=_in_currency("Spend a day", campaign),
        ylabel=_in_currency("Revenue a day", campaign),
    )
    axes.legend(loc="lower right")


def _draw_bid(above: Axes, below: Axes, campaign: Row, sub: Row) -> None:
    curve, observed = sub["curve"].take(), sub["observed"].take()
    for axes, name in ((above, "clicks"), (below, "cost")):
        mean, spread = getattr(curve, name), np.exp(getattr(curve, f"{name}_margin"))
        band = mean / spread, mean * spread
        axes.fill_between(curve.bid, *band, color=BLUE, alpha=0.15, lw=0, label="90% band")
        axes.plot(curve.bid, mean, color=BLUE, label="Expected")
        sizes = 12 * np.sqrt(observed.days)
        axes.scatter(observed.bid, getattr(observed, name), sizes, INK, alpha=0.6, label="Seen")
        for column, style in MARKS.items():
            if sub.get(column, 0) > 0:
                axes.axvline(sub[column], **style)  # type: ignore[arg-type]
        axes.set_ylim(bottom=0)
    unit = words.bid_unit(campaign["bid_unit"], campaign["currency"])
    above.set(title=f"{words.country(sub['user_country'])}, {sub['device']}", ylabel="Clicks a day")
    below.set(xlabel=f"Bid, in {unit}", ylabel=_in_currency("Spend a day", campaign))
    below.legend(loc="upper left")


def _in_currency(label: str, campaign: Row) -> str:
    return f"{label}, in {campaign['currency']}" if campaign["currency"] else label
