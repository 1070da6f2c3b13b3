"""A file's cells by column, without totals, remarks and other rows that are not data.

Columns are dictionary-encoded, so each distinct cell is stored and parsed only once.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Self

import numpy as np
import pandas as pd

from adsopt.domain.columns import Flags, Ints
from adsopt.errors import AdsoptError
from adsopt.files.headers import Meaning
from adsopt.files.layout import TableLayout
from adsopt.files.sources import Cell, Rows, Source
from adsopt.files.words import is_blank, tidy

CHUNK_ROWS = 250  # small, so that a chunk is still in the processor's cache when it is encoded
_TOTAL = (
    r"(?:grand |sub-?)?total(?:s|e|es|t)?|totale complessivo|total g[eé]n[eé]ral|totaal"
    r"|gesamt(?:summe|ergebnis)?|summ?[ae]|sum"
)
_ONLY_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\s*(?::.*)?$", re.IGNORECASE)
_WITH_TOTAL = re.compile(rf"\b(?:{_TOTAL})\b", re.IGNORECASE)
_COMMENT = re.compile(r"# |#$|```|©")
_FOOTER = re.compile(rf"{_COMMENT.pattern}|\S+ \S+ \S+")


@dataclass(frozen=True)
class Column:
    header: str
    meaning: Meaning
    cells: list[Cell]  # distinct, in the order in which they first appear
    codes: Ints  # each row's index into `cells`

    def where(self, test: Callable[[str], object]) -> Flags:
        """The rows whose tidied text passes the test. A workbook's numbers never pass."""
        passed = [isinstance(cell, str) and bool(test(tidy(cell))) for cell in self.cells]
        return np.array(passed, bool)[self.codes]

    def take(self, rows: Flags) -> Self:
        codes, used = pd.factorize(self.codes[rows])
        return replace(self, cells=[self.cells[at] for at in used], codes=codes.astype(np.int32))


@dataclass(frozen=True)
class Grid:
    name: str
    lines: Ints
    columns: dict[str, Column]
    skipped_lines: list[int]  # totals and remarks

    def cite(self, column: Column, row: int) -> str:
        """A cell's place and content, to start an error message."""
        cell = str(column.cells[column.codes[row]])
        shown = repr(cell if len(cell) <= 60 else f"{cell[:60]}...")
        return f"{self.name}, line {self.lines[row]}, column {column.header}: {shown}"


def read_grid(
    source: Source,
    meanings: dict[int, Meaning],
    layout: TableLayout,
    progress: Callable[[int], None],
) -> Grid:
    """`progress` is called with the number of the last line read."""
    # The first column is kept even if it is not read, since that is where "Total" appears.
    kept = {0: Meaning("", 0), **meanings}
    encoders = {at: defaultdict[Cell, int](count().__next__) for at in kept}
    codes = {at: array("i") for at in kept}
    lines, remarks = array("i"), list[int]()
    rows = _full_rows(source, max(kept), layout, remarks)
    while chunk := list(islice(rows, CHUNK_ROWS)):
        numbers, cells = zip(*chunk, strict=True)
        by_column = list(zip(*cells, strict=False))
        lines.fromlist(list(numbers))
        for at, encoder in encoders.items():
            codes[at].fromlist(list(map(encoder.__getitem__, by_column[at])))
        progress(lines[-1])
    columns = {
        meaning.column: Column(source.headers[at], meaning, list(encoders[at]), np.array(codes[at]))
        for at, meaning in kept.items()
    }
    return _only_data(Grid(source.name, np.array(lines), columns, remarks), layout)


def _full_rows(source: Source, last_read: int, layout: TableLayout, remarks: list[int]) -> Rows:
    """Pad rows to the header's width. Refuse one whose cells may have shifted or been cut off."""
    width = len(source.headers)
    named = max(at for at, header in enumerate(source.headers) if header) + 1
    least = last_read + 1 if layout.table == "observations" else 0
    for line, cells in source.rows:
        if len(cells) == width == named:
            yield line, cells
            continue
        advice = "" if source.is_workbook else _width_advice(cells, least, named, width)
        if not advice or not (filled := _filled(cells)):
            yield line, [*cells, *[""] * (width - len(cells))]
        elif _WITH_TOTAL.match(filled[0]) or _is_remark(filled):
            remarks.append(line)
        else:
            raise AdsoptError(
                f"{source.name}, line {line}: {len(cells)} cells under a header of {named}. "
                + advice
            )


def _width_advice(cells: Sequence[Cell], least: int, named: int, width: int) -> str:
    """How to fix a row of the wrong width; empty if it is harmless, such as a note beside it."""
    if len(cells) < least:
        return "If the download was cut short, fetch it again."
    beyond = _filled(cells[named:])
    if beyond and (len(cells) > width or beyond[0][0].isdigit()):
        return "Put quotes around any value that holds the separator, and name every column."
    return ""


def _filled(cells: Sequence[Cell]) -> list[str]:
    return [text for cell in cells if (text := tidy(cell))]


def _is_remark(filled: Sequence[str]) -> bool:
    return filled[0].startswith("# ") or (len(filled) == 1 and bool(_FOOTER.match(filled[0])))


def _only_data(grid: Grid, layout: TableLayout) -> Grid:
    read = {name: column for name, column in grid.columns.items() if name}
    blank = {name: column.where(is_blank) for name, column in grid.columns.items()}
    is_empty = np.all([blank[name] for name in read], axis=0)
    is_note = _totals(grid, layout, blank, is_empty) | _remarks(grid, layout, blank)
    skipped = ~is_empty & (is_note | _repeated_headers(grid, layout))
    is_data = ~is_empty & ~skipped
    _refuse_units_row(grid, blank["hotel_id"], is_data)
    return Grid(
        grid.name,
        grid.lines[is_data],
        {name: column.take(is_data) for name, column in read.items()},
        sorted([*grid.skipped_lines, *grid.lines[skipped].tolist()]),
    )


def _totals(grid: Grid, layout: TableLayout, blank: dict[str, Flags], is_empty: Flags) -> Flags:
    """The word alone does not make a total: a hotel may be called Total Relax."""
    keys = [name for name in layout.key if name in grid.columns]
    first, *_ = grid.columns
    labels = [grid.columns[name] for name in {first, *keys}]
    blank_keys = np.array([blank[name] for name in keys])
    is_total: Flags = np.any([grid.columns[key].where(_ONLY_TOTAL.match) for key in keys], axis=0)
    has_word = np.any([column.where(_WITH_TOTAL.search) for column in labels], axis=0)
    is_total |= has_word & blank_keys.any(axis=0)
    if "country" in grid.columns:
        is_total |= grid.columns["hotel_id"].where(_WITH_TOTAL.fullmatch) & blank["country"]
    # A spreadsheet's AutoSum has no label.
    last = np.flatnonzero(~is_empty)[-1:]
    if layout.table == "observations":
        is_total[last] |= blank_keys[:, last].all(axis=0)
    return is_total


def _remarks(grid: Grid, layout: TableLayout, blank: dict[str, Flags]) -> Flags:
    """Rows with only a remark in the first column. In other tables, plain words may be a hotel."""
    remark = _FOOTER if layout.table == "observations" else _COMMENT
    first, *others = grid.columns
    is_alone: Flags = np.all([blank[name] for name in others], axis=0)
    return is_alone & grid.columns[first].where(remark.match)


def _repeated_headers(grid: Grid, layout: TableLayout) -> Flags:
    """These appear where files were pasted together."""
    hotel = grid.columns["hotel_id"]
    repeats = hotel.where(lambda text: text == tidy(hotel.header))
    if layout.table == "observations" and repeats.any():
        raise AdsoptError(
            f"{grid.name}, line {grid.lines[repeats.argmax()]} repeats the header. If reports "
            "were pasted together, import them separately, so that a day in both counts once."
        )
    return repeats


def _refuse_units_row(grid: Grid, lacks_hotel: Flags, is_data: Flags) -> None:
    """Skipping a row of units could hide that the amounts are in cents or in dollars."""
    if not is_data.any():
        return
    row = is_data.argmax()
    cells = (str(column.cells[column.codes[row]]) for column in grid.columns.values())
    if lacks_hotel[row] and not re.search(r"\d", "".join(cells)):
        raise AdsoptError(
            f"{grid.name}, line {grid.lines[row]} has no hotel and no number. If it is a row "
            "of units, delete it; a currency can go in the header, as in Cost (EUR)."
        )
