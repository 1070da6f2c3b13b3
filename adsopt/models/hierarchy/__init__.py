"""A hierarchical Gaussian process, in which each sub-campaign borrows from those like it.

A sub-campaign's curve is a weighted sum of features. Each weight is a sum of Gaussian random
effects: the market's, the *shared* ones of its hotel, campaign and so on, and its *individual* one.
`stage` describes such a model, `learning` fits the market, and `posterior` then fits each hotel.
"""
