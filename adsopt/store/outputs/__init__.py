"""adsopt's own tables: a night's results, and the log of runs."""
