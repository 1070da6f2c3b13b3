"""A hierarchical Gaussian process, in which each sub-campaign borrows from those like it.

A sub-campaign's curve is a weighted sum of features. Each weight is a sum of Gaussian deviations:
the market's, the hotel's, the campaign's, and so on down to its own. `stage` describes such a
model, `learning` fits what the whole market shares, and `posterior` conditions each hotel apart.
"""
