"""The countries that exist, and their continents."""

from functools import cache

import pandas as pd
from country_converter.country_converter import COUNTRY_DATA_FILE


@cache
def continents() -> "pd.Series[str]":
    """By two-letter code, named as in the settings: europe, north_america and so on."""
    # The library's own reader takes Namibia's NA for a missing value under pandas 3, and fails.
    table = pd.read_csv(COUNTRY_DATA_FILE, sep="\t", dtype=str, keep_default_na=False)
    table = table[table.obsolete == ""]
    codes = table.ISO2.str.extract("([A-Z]{2})", expand=False)  # some are like ^GB$|^UK$
    return table.Continent_7.str.lower().str.replace(" ", "_").set_axis(codes)
