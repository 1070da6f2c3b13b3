"""Which days' reports are to be believed. Arrays are [campaign, age], with the newest day first.

A fault too faint to see in one thin campaign shows in its metasearch's totals, so days are judged
twice: by `judge_loads` for each metasearch, and then by `judge_days` for each campaign.
"""
