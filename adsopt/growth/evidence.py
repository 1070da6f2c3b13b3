"""What the hotels that teach the market have seen of each country, and which look promising."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from adsopt.domain.countries import continents
from adsopt.domain.names import CAMPAIGN, COUNTRY
from adsopt.domain.portfolio import Portfolio
from adsopt.trends.series import PAIR

CountryEvidence = dict[
    str, list[str] | list[float]
]  # a table by column, which is stored with the prior
COLUMNS = dict.fromkeys(PAIR, str) | dict.fromkeys(["hotels", "clicks", "promise", "extra"], float)
ROUNDS = 4  # of telling campaigns' sizes from countries' appeal
USUAL_BOOKINGS = 10  # a country counts as having had this many more, at the usual rate


def country_evidence(sample: Portfolio) -> CountryEvidence:
    """A row for each hotel country and user country with impressions in the window.

    `promise` is a rough log surplus of the user country, and `extra` adds to it for this pair.
    A surplus grows with clicks, and about with the square of their value, which also buys more.
    """
    seen = _countries_seen(sample)
    appeal, extra = _appeal(seen)
    seen = seen.assign(promise=appeal + 2 * _log_value(seen), extra=extra)
    pairs = seen.groupby(PAIR, as_index=False).agg(
        hotels=("hotel_id", "nunique"),
        clicks=("clicks", "sum"),
        promise=("promise", "first"),
        extra=("extra", "first"),
    )
    return {name: pairs[name].tolist() for name in COLUMNS}


def evidence_for(homes: Collection[str], evidence: CountryEvidence) -> pd.DataFrame:
    """For each of these hotel countries, every user country that some hotel has seen."""
    seen = pd.DataFrame(evidence, columns=list(COLUMNS)).astype(COLUMNS)
    seen = seen[seen.user_country.isin(continents().index)]
    anywhere = seen.groupby("user_country", as_index=False).agg(
        evidence_hotels=("hotels", "sum"),
        evidence_clicks=("clicks", "sum"),
        promise=("promise", "first"),
    )
    pairs = pd.DataFrame({"hotel_country": sorted(homes)}).merge(anywhere, how="cross")
    local = pairs[PAIR].merge(seen, "left", PAIR)[["hotels", "extra"]].fillna(0)
    return pairs.assign(local_hotels=local.hotels, promise=pairs.promise + local.extra)


def _countries_seen(sample: Portfolio) -> pd.DataFrame:
    """A row for each country of a sound campaign, if it had impressions in the window."""
    campaigns = sample.campaigns.take(sample.subs.campaign)
    subs = sample.keys().assign(
        hotel_country=campaigns.hotel_country,
        impressions=sample.traffic.impressions.sum(axis=1),
        clicks=sample.traffic.clicks.sum(axis=1),
        all_clicks=sample.bookings.clicks.sum(axis=1),
        bookings=sample.bookings.conversions.sum(axis=1),
    )
    sound = subs.loc[campaigns.fault == ""].drop(columns="device")
    countries: pd.DataFrame = sound.groupby([*COUNTRY, "hotel_country"], as_index=False).sum()
    return countries[countries.impressions > 0]


def _appeal(seen: pd.DataFrame) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Log clicks beyond the campaign's size: the user country's, and the pair's on top of that."""
    campaign, country, pair = (seen.groupby(key).ngroup() for key in (CAMPAIGN, PAIR[1:], PAIR))
    log_clicks = (seen.clicks + 0.5).transform(np.log)
    appeal = extra = 0 * log_clicks
    for _ in range(ROUNDS):
        rest = log_clicks - (log_clicks - appeal - extra).groupby(campaign).transform("mean")
        appeal = rest.groupby(country).transform("mean")
        of_pair = (rest - appeal).groupby(pair)
        extra = of_pair.transform("sum") / (of_pair.transform("size") + 1)
    return appeal, extra


def _log_value(seen: pd.DataFrame) -> "pd.Series[float]":
    """The user country's bookings, over those due at its campaigns' own booking rates."""
    campaign = seen.groupby(CAMPAIGN)[["all_clicks", "bookings"]].transform("sum")
    due = seen.all_clicks * campaign.bookings / campaign.all_clicks
    country = seen.assign(due=due).groupby("user_country")[["bookings", "due"]].transform("sum")
    return ((country.bookings + USUAL_BOOKINGS) / (country.due + USUAL_BOOKINGS)).transform(np.log)
