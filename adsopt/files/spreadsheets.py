"""Write CSV and xlsx files in which users' text stays text, and never runs as a formula."""

import io

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
WIDEST_COLUMN = 60


def as_plain_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would evaluate."""
    texts = rows.select_dtypes(["object", "string"])
    return rows.assign(**{str(name): texts[name].map(_quoted) for name in texts})


def _quoted(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def as_csv(rows: pd.DataFrame) -> bytes:
    return as_plain_text(rows).to_csv(index=False, lineterminator="\n").encode()


def as_workbook(rows: pd.DataFrame, title: str) -> bytes:
    """One sheet, in which text is typed and formatted as text, so that 0042 survives editing."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for at, name in enumerate(rows, 1):
        longest = max(map(len, map(str, [name, *rows[name].unique()])))
        sheet.column_dimensions[get_column_letter(at)].width = min(longest + 2, WIDEST_COLUMN)

    def typed(value: object) -> object:
        if not isinstance(value, str):
            return None if value != value else value  # NaN becomes an empty cell
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", value))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for row in [list(rows), *rows.astype(object).to_numpy().tolist()]:
        sheet.append(list(map(typed, row)))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
