"""The immutable values that all other packages share. Start with portfolio.py.

campaign      One hotel on one metasearch (such as Google). It has an ROI floor and a budget.
sub-campaign  One campaign's traffic from one user country on one device. It has one bid.
age           A day, counted backward: the newest observed day has age 0, the day before age 1.
window        The recent days (60 by default) to which the click and cost curves are fitted.
long memory   The longer span (365 days by default) from which the value of a click is estimated,
              since bookings are too rare to estimate it from the window.
period        A range of ages whose days are summed. Period 0 is the newest week.
cell          The sum of one sub-campaign's days that share a period and roughly the same bid.
anchor        The bid that a person last set, as opposed to one that adsopt suggested. Results are
              compared with the anchor bids, so that small nightly errors cannot add up.
"""
