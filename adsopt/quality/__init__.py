"""Decide which days' data can be trusted. Arrays are [campaign, age], with the newest day first.

A *load* is one day's report from one metasearch. A bad load may be invisible in a small campaign
and obvious in the metasearch's totals, so days are judged twice: by `judge_loads` for each
metasearch, and then by `judge_days` for each campaign. thresholds.py holds every threshold.
"""
