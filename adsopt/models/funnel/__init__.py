"""The pooled model. Each stage of the funnel is a hierarchy of its own.

    clicks  = demand x win share(bid) x click rate(bid)
    cost    = clicks x price(bid)
    revenue = clicks x booking rate x booking value

Whatever hotels pool is free of currency and of the bid's unit.
"""
