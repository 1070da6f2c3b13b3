"""Number every deviation that sub-campaigns share, so that those of a hotel form one block."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from adsopt.domain.columns import Floats, Ints, Texts, group_codes, places
from adsopt.domain.portfolio import Portfolio
from adsopt.models.hierarchy.stage import OWN, Stage, Term


@dataclass(frozen=True)
class Groups:
    """Who shares with whom: for each level, every sub-campaign's group."""

    within_hotels: dict[str, Ints]
    across_hotels: dict[str, Texts]
    campaign: Ints
    campaign_place: Ints  # of each campaign within its hotel

    @classmethod
    def of(cls, portfolio: Portfolio) -> Self:
        subs, campaigns = portfolio.subs, portfolio.campaigns
        hotel = group_codes(campaigns.hotel_id[subs.campaign])
        home = campaigns.hotel_country[subs.campaign]
        within_hotels = {
            "hotel": hotel,
            "campaign": group_codes(subs.campaign),
            "hotel and device": group_codes(hotel, subs.device),
            "hotel and country": group_codes(hotel, subs.user_country),
            "campaign and country": group_codes(subs.campaign, subs.user_country),
        }
        across_hotels = {
            "market": np.full(len(subs), "", object),
            "home": home,
            "metasearch": campaigns.metasearch[subs.campaign],
            "device": subs.device,
            "country": subs.user_country,
            "origin": np.where(home == subs.user_country, "domestic", "foreign").astype(object),
            "route": home + ">" + subs.user_country,
        }
        place = places(group_codes(campaigns.hotel_id))
        return cls(within_hotels, across_hotels, subs.campaign, place)


class EffectLayout:
    """An *effect* is one group's deviation in one weight. A *slot* is a term's feature."""

    def __init__(self, stage: Stage, groups: Groups) -> None:
        self.groups = groups
        own = [(t, c) for t in stage.terms if t.level == OWN for c in stage.columns(t.block)]
        self.own_terms = [term for term, _ in own]
        self.own_features = np.array([column for _, column in own], int)
        self.terms = [t for t in stage.terms if t.level != OWN and stage.widths[t.block]]
        slots = [(n, c) for n, term in enumerate(self.terms) for c in stage.columns(term.block)]
        slot_term, self.slot_feature = np.array(slots).T
        self.slot_to_feature = np.eye(sum(stage.widths.values()))[self.slot_feature]

        codes = np.array([groups.within_hotels[self.terms[term].level] for term in slot_term])
        members = [np.unique(code, return_index=True)[1] for code in codes]
        counts = np.array(list(map(len, members)))
        member, slot = np.concatenate(members), np.repeat(np.arange(len(slots)), counts)
        order = np.argsort(groups.within_hotels["hotel"][member], kind="stable")
        self.effects = np.argsort(order)[
            np.ascontiguousarray(codes.T) + np.cumsum(counts) - counts
        ]  # [sub, slot]
        self.member = member[order]  # one sub-campaign of each effect's group
        self.term = slot_term[slot[order]]
        self._lay_out_blocks(groups.within_hotels["hotel"][self.member])
        self._link_to_market(stage, self.slot_feature[slot[order]])

    def block_diagonal(self, entries: Floats) -> sparse.csr_array:
        return sparse.csr_array((entries, self._entry_columns, self._row_starts))

    def _lay_out_blocks(self, hotel: Ints) -> None:
        """Every hotel's square block lies row by row in one flat array of entries."""
        self.block_sizes = np.bincount(hotel)
        place, row_length = places(hotel), self.block_sizes[hotel]
        self._row_starts = np.r_[0, np.cumsum(row_length)]
        first_column = np.arange(len(hotel)) - place
        shift = np.repeat(first_column - self._row_starts[:-1], row_length)
        self._entry_columns = np.arange(self._row_starts[-1]) + shift
        self.diagonal = self._row_starts[:-1] + place
        self.pairs = self._row_starts[self.effects][:, :, None] + place[self.effects][:, None, :]

    def _link_to_market(self, stage: Stage, feature: Ints) -> None:
        """`parents` turns the market's effects into the prior means of the hotels' effects."""
        self.market_labels: list[str] = []
        self.market_terms: list[tuple[Term, str]] = []  # with the name of each one's variance
        rows, columns = [], []
        for number, term in enumerate(self.terms):
            effects = np.flatnonzero(self.term == number)
            for level in term.market:
                key, keys = pd.factorize(self.groups.across_hotels[level][self.member[effects]])
                name, width = f"{term.block} by {level}", stage.widths[term.block]
                place = feature[effects] - stage.columns(term.block)[0]
                rows.append(effects)
                columns.append(len(self.market_labels) + key * width + place)
                self.market_labels += [f"{name}/{k}/{n}" for k in keys for n in range(width)]
                self.market_terms += [(term, name)] * (len(keys) * width)
        row, column = np.concatenate(rows), np.concatenate(columns)
        shape = (len(self.term), len(self.market_labels))
        self.parents = sparse.csr_array((np.ones(len(row)), (row, column)), shape=shape)
