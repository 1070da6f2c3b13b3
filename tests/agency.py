"""The platform's side of a test: plain SQL in, the command line, and plain SQL out."""

import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import sqlalchemy as sa
from click.testing import CliRunner

from adsopt.cli import main

AS_OF = date(2026, 6, 15)
KEY = ["hotel_id", "metasearch", "user_country", "device"]
INSTALLED = str(Path(sys.executable).with_name("adsopt"))


def day(days_before):
    """The ISO date that many days before AS_OF. The newest observed day is day(2)."""
    return (AS_OF - timedelta(int(days_before))).isoformat()


class Agency:
    def __init__(self, url):
        self.url = url
        self.engine = sa.create_engine(url, poolclass=sa.NullPool)
        self.options = []

    def set_up(self):
        self.run("init-db")
        return self

    def configure(self, toml):
        Path("settings.toml").write_text(toml)
        self.options = ["--config", "settings.toml"]

    def invoke(self, *words):
        """Run a command in this process."""
        arguments = [*map(str, words), "--database", self.url, *self.options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def run(self, *words, expect=0):
        """Run a command, and check its exit code."""
        result = self.invoke(*words)
        assert result.exit_code == expect, result.output
        return result

    def suggest(self, *words, as_of=AS_OF, expect=0):
        """Run suggest-bids, and return the date's stored rows by key."""
        self.run("suggest-bids", "--as-of", as_of, *words, expect=expect)
        return self.dated("bid_suggestions", as_of).set_index(KEY).sort_index()

    def plans(self, as_of=AS_OF):
        return self.dated("campaign_plans", as_of).set_index(KEY[:2]).sort_index()

    def dated(self, table, as_of=AS_OF):
        return self.read(f"{table} WHERE as_of = '{as_of}'").drop(columns="as_of")

    def read(self, table):
        return pd.read_sql(sa.text(f"SELECT * FROM {table}"), self.engine)

    def sql(self, *statements):
        with self.engine.begin() as connection:
            for statement in statements:
                connection.execute(sa.text(statement))

    def insert(self, table, rows):
        """`rows` is a frame, or a list of dicts."""
        rows = pd.DataFrame(rows)
        values = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
        marks = ", ".join(["?" if self.engine.name == "sqlite" else "%s"] * rows.shape[1])
        statement = f"INSERT INTO `{table}` (`{'`, `'.join(rows)}`) VALUES ({marks})"
        with self.engine.begin() as connection:
            connection.exec_driver_sql(statement, list(map(tuple, values)))

    def load(self, tables):
        for table, rows in tables.items():
            self.insert(table, rows)
        return self

    def apply(self, suggestions, as_of=AS_OF):
        """Put suggested bids in force from a date."""
        bids = suggestions.suggested_bid.dropna().rename("bid").reset_index()
        self.sql(f"DELETE FROM bids WHERE date = '{as_of}'")
        self.insert("bids", bids.assign(date=str(as_of)))


def portfolio(hotels=3, countries=("IT", "DE", "NA"), searches=400, days=70, seed=0, **constraints):
    """Input tables for hotels 0001, 0002, ... on google, each of which earns an ROI near 10.

    Every bid rose by a fifth 30 days ago, to 1.20 on desktop, 0.96 on mobile and 0.72 on tablet.
    """
    ids = [f"{number + 1:04}" for number in range(hotels)]
    devices = {"desktop": 1.0, "mobile": 0.8, "tablet": 0.6}
    subs = pd.MultiIndex.from_product([ids, ["google"], countries, devices], names=KEY)
    subs = subs.to_frame(index=False)
    first = subs.device.map(devices)
    rows = subs.assign(bid_device=first).merge(pd.Series(range(2, days + 2), name="ago"), "cross")
    rows["bid_device"] = (rows.bid_device * np.where(rows.ago <= 30, 1.2, 1)).round(2)

    rng = np.random.default_rng(seed)
    share = rows.bid_device**2 / (rows.bid_device**2 + 1)
    rows["eligible_impressions"] = rng.poisson(searches, len(rows))
    rows["impressions"] = rng.binomial(rows.eligible_impressions, share)
    rows["clicks"] = rng.binomial(rows.impressions, 0.06)
    rows["cost"] = (rows.clicks * rows.bid_device * rng.uniform(0.7, 0.9, len(rows))).round(2)
    rows["conversions"] = rng.binomial(rows.clicks, 0.04)
    rows["conversion_value"] = rng.gamma(8 * rows.conversions, 25).round(2)
    limits = {"min_roi": 6, "daily_budget": 1000, "min_bid": 0.05, "max_bid": 5} | constraints
    return {
        "hotels": pd.DataFrame({"hotel_id": ids, "country": "IT", "currency": "EUR"}),
        "constraints": subs[KEY[:2]].drop_duplicates().assign(**limits),
        "metasearches_countries": subs[KEY[:3]].drop_duplicates().assign(date=day(400), is_open=1),
        "bids": pd.concat(
            [
                subs.assign(date=day(400), bid=first),
                subs.assign(date=day(30), bid=(1.2 * first).round(2)),
            ]
        ),
        "observations": rows[rows.eligible_impressions > 0]
        .assign(date=rows.ago.map(day))
        .drop(columns="ago"),
    }
