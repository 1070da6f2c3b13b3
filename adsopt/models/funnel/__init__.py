"""The pooled model's stages. Each is a hierarchical regression, free of currency and bid unit.

    clicks  = demand x win share(bid) x click rate(bid)
    cost    = clicks x price(bid)
    revenue = clicks x booking rate x booking value

Days are summed into *periods* of a week or more, numbered from the newest (see `Calendar`).
A *cell* sums one sub-campaign's days in one period at about the same bid (see `Traffic`).
"""
