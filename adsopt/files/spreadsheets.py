"""Keep users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_plain_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would evaluate."""
    texts = rows.select_dtypes(["object", "string"])
    return rows.assign(**{str(name): texts[name].map(_quoted) for name in texts})


def _quoted(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
