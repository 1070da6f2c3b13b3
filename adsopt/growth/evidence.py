"""Each user country's traffic in the market's sample of hotels, and a rough score from it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from adsopt.domain.countries import continents
from adsopt.domain.names import CAMPAIGN, COUNTRY
from adsopt.domain.portfolio import Portfolio
from adsopt.trends.series import PAIR

CountryEvidence = dict[str, list[str] | list[float]]  # a table by column, stored with the prior
FIGURES = ["hotels", "clicks", "rough_score", "pair_effect"]
COLUMNS = dict.fromkeys(PAIR, str) | dict.fromkeys(FIGURES, float)
BACKFITTING_ITERATIONS = 4
PSEUDO_CLICKS = 0.5  # so that a count of 0 has a log
PSEUDO_BOOKINGS = 10  # shrink a country's booking rate toward that of its campaigns


def country_evidence(sample: Portfolio) -> CountryEvidence:
    """A row for each hotel country and user country with impressions in the window.

    `rough_score` is a rough score of the user country, for a shortlist: its log surplus, up to a
    constant. `pair_effect` adds to it for this hotel country. Surplus grows in proportion to
    clicks, and about with the square of a click's value, since that also justifies a higher bid.
    """
    seen = _countries_seen(sample)
    country_effect, pair_effect = _click_effects(seen)
    score = country_effect + 2 * _log_booking_lift(seen)
    seen = seen.assign(rough_score=score, pair_effect=pair_effect)
    pairs = seen.groupby(PAIR, as_index=False).agg(
        hotels=("hotel_id", "nunique"),
        clicks=("clicks", "sum"),
        rough_score=("rough_score", "first"),
        pair_effect=("pair_effect", "first"),
    )
    return {name: pairs[name].tolist() for name in COLUMNS}


def evidence_for(destinations: Collection[str], evidence: CountryEvidence) -> pd.DataFrame:
    """For each of these hotel countries, every user country that some hotel has seen."""
    seen = pd.DataFrame(evidence, columns=list(COLUMNS)).astype(COLUMNS)
    seen = seen[seen.user_country.isin(continents().index)]
    anywhere = seen.groupby("user_country", as_index=False).agg(
        evidence_hotels=("hotels", "sum"),
        evidence_clicks=("clicks", "sum"),
        rough_score=("rough_score", "first"),
    )
    pairs = pd.DataFrame({"hotel_country": sorted(destinations)}).merge(anywhere, how="cross")
    local = pairs[PAIR].merge(seen, "left", PAIR)[["hotels", "pair_effect"]].fillna(0)
    return pairs.assign(
        local_hotels=local.hotels, rough_score=pairs.rough_score + local.pair_effect
    )


def _countries_seen(sample: Portfolio) -> pd.DataFrame:
    """A row for each country of a campaign without a fault, if it had impressions in the window."""
    campaigns = sample.campaigns.take(sample.subs.campaign)
    subs = sample.keys().assign(
        hotel_country=campaigns.hotel_country,
        impressions=sample.traffic.impressions.sum(axis=1),
        clicks=sample.traffic.clicks.sum(axis=1),
        all_clicks=sample.bookings.clicks.sum(axis=1),
        bookings=sample.bookings.conversions.sum(axis=1),
    )
    faultless = subs.loc[campaigns.fault == ""].drop(columns="device")
    countries: pd.DataFrame = faultless.groupby([*COUNTRY, "hotel_country"], as_index=False).sum()
    return countries[countries.impressions > 0]


def _click_effects(seen: pd.DataFrame) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Fit log clicks = campaign + user country + pair of countries, and return the last two."""
    campaign, country, pair = (seen.groupby(key).ngroup() for key in (CAMPAIGN, PAIR[1:], PAIR))
    log_clicks = (seen.clicks + PSEUDO_CLICKS).transform(np.log)
    country_effect = pair_effect = 0 * log_clicks
    for _ in range(BACKFITTING_ITERATIONS):
        size = (log_clicks - country_effect - pair_effect).groupby(campaign).transform("mean")
        residual = log_clicks - size
        country_effect = residual.groupby(country).transform("mean")
        of_pair = (residual - country_effect).groupby(pair)
        pair_effect = of_pair.transform("sum") / (of_pair.transform("size") + 1)  # shrunk to 0
    return country_effect, pair_effect


def _log_booking_lift(seen: pd.DataFrame) -> "pd.Series[float]":
    """The log of the user country's bookings over those expected at its campaigns' rates."""
    campaign = seen.groupby(CAMPAIGN)[["all_clicks", "bookings"]].transform("sum")
    due = seen.all_clicks * campaign.bookings / campaign.all_clicks
    country = seen.assign(due=due).groupby("user_country")[["bookings", "due"]].transform("sum")
    lift = (country.bookings + PSEUDO_BOOKINGS) / (country.due + PSEUDO_BOOKINGS)
    return lift.transform(np.log)
