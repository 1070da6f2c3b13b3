"""Load report files into an input table: all of them, or nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN, InputTable
from adsopt.errors import AdsoptError, UsageError
from adsopt.files.changes import OUTCOMES, PendingImport
from adsopt.files.headers import Vocabulary, how_to_ignore
from adsopt.files.hotel_checks import check_units, mangled_id, without_constraints
from adsopt.files.layout import Hints, TableLayout
from adsopt.files.merging import merge_files
from adsopt.files.reading import ReportFile, read_file
from adsopt.files.sources import MAX_LINES
from adsopt.files.templates import template
from adsopt.files.words import BadCellError, read_metasearch, tidy
from adsopt.pipeline.request import Progress, no_progress
from adsopt.store.db.database import Database
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs import loading
from adsopt.store.inputs.campaigns import read_hotels
from adsopt.store.outputs.runs import recorded
from adsopt.store.tables.inputs import REQUIRED

ROWS_PER_WRITE = 50_000
HOTELS_PER_WRITE = 500


@dataclass(frozen=True)
class ImportRequest:
    table: InputTable
    paths: Sequence[Path]
    hints: Hints
    missing: str | None = None  # keep or drop what is stored and the files leave out
    dry_run: bool = False


@dataclass(frozen=True)
class Imported:
    rows_read: int
    outcomes: pd.DataFrame  # a row a key, with its `outcome`
    notes: list[str]

    def counts(self) -> dict[str, int]:
        found = self.outcomes.outcome.value_counts()
        return {"read": self.rows_read, **{outcome: int(found[outcome]) for outcome in OUTCOMES}}


def table_template(table: InputTable) -> str:
    return template(_layout(table))


def import_files(
    database: Database, request: ImportRequest, progress: Progress = no_progress
) -> Imported:
    layout = database.read(partial(_stored_layout, request.table))
    vocabulary = Vocabulary(layout, database.settings.files.columns.get(request.table, {}))
    hints = _checked_hints(request.hints, layout)

    def read() -> PendingImport:
        return PendingImport(
            layout, _read_files(request.paths, vocabulary, hints, progress), request.missing
        )

    def store(load: PendingImport, snapshot: Snapshot) -> Imported:
        imported = _apply(load, progress, snapshot, write=True)
        names = [file.name for file in load.files]
        record.finish(snapshot, {"table": layout.table, "files": names, **imported.counts()}, [])
        return imported

    if request.dry_run:
        return database.read(partial(_apply, read(), progress, write=False))
    with recorded(database, "import", None) as record:
        return database.write(partial(store, read()))


def _stored_layout(table: InputTable, snapshot: Snapshot) -> TableLayout:
    loading.check_writable(snapshot, table)
    return replace(_layout(table), widths=loading.text_widths(snapshot, table))


def _layout(table: InputTable) -> TableLayout:
    return TableLayout(table, loading.contract_columns(table), REQUIRED[table])


def _checked_hints(hints: Hints, layout: TableLayout) -> Hints:
    if hints.metasearch is None or "metasearch" not in layout.key:
        return hints
    try:
        name = read_metasearch(tidy(hints.metasearch))
    except BadCellError as error:
        raise UsageError(f"--metasearch {error}. Give a name such as google.") from None
    if len(name) > (width := layout.widths["metasearch"]):
        raise UsageError(f"--metasearch takes a name of up to {width} characters, such as google.")
    return replace(hints, metasearch=name)


def _read_files(
    paths: Sequence[Path], vocabulary: Vocabulary, hints: Hints, progress: Progress
) -> list[ReportFile]:
    files, rows = [], 0
    for path in paths:
        files.append(read_file(path, vocabulary, hints, partial(progress, f"Reading {path.name}")))
        rows += len(files[-1].rows)
        if rows > MAX_LINES:
            raise AdsoptError(
                f"With {path}, the files hold more than {MAX_LINES:,} rows, the most that one "
                "import takes. Import fewer at a time."
            )
    return files


def _apply(load: PendingImport, progress: Progress, snapshot: Snapshot, *, write: bool) -> Imported:
    table, key = load.layout.table, load.layout.key
    _check_columns(snapshot, load)
    files = [_with_known_ids(snapshot, file) for file in load.files]
    rows = merge_files(files, load.layout)
    notes = [note for file in files for note in file.notes]
    notes += _check_hotels(snapshot, table, files, rows)
    outcomes, cleared, done = [], Counter[str](), 0
    for batch in _batches(rows):
        changes = load.changes(loading.stored_rows(snapshot, table, batch), batch)
        if len(changes.stale) and "date" in key and load.missing != "drop":
            _refuse_losing_platform_columns(snapshot, table)
        if write:
            loading.write_rows(snapshot, table, key, changes.stale, changes.fresh)
        outcomes.append(changes.outcomes)
        cleared.update(changes.cleared)
        done += len(batch)
        progress("Storing rows" if write else "Comparing rows", done, len(rows))
    notes += [f"Empty cells clear {name} in {counted(n, 'row')}." for name, n in cleared.items()]
    return Imported(sum(len(file.rows) for file in files), pd.concat(outcomes), notes)


def _check_columns(snapshot: Snapshot, load: PendingImport) -> None:
    table = load.layout.table
    for file in load.files:
        if lacking := file.filled - set(snapshot.columns(table)):
            name = min(lacking)
            raise AdsoptError(
                f"{file.name} gives {name}, but the table {snapshot.tables[table].name} has no "
                f"such column. Add it to the table, or {how_to_ignore(table, file.headers[name])}."
            )


def _refuse_losing_platform_columns(snapshot: Snapshot, table: InputTable) -> None:
    if columns := loading.platform_columns(snapshot, table):
        raise AdsoptError(
            f"The table {snapshot.tables[table].name} also has {', '.join(columns)}, which the "
            "rows that this import replaces would lose. Give --missing drop to accept that."
        )


def _with_known_ids(snapshot: Snapshot, file: ReportFile) -> ReportFile:
    """With each hotel's id in the letter case of its constraints."""
    ids = {given: snapshot.hotel(given) for given in file.rows.hotel_id.unique()}
    rows, units = (each.assign(hotel_id=each.hotel_id.map(ids)) for each in (file.rows, file.units))
    return replace(file, rows=rows, units=units)


def _check_hotels(
    snapshot: Snapshot, table: InputTable, files: Sequence[ReportFile], rows: pd.DataFrame
) -> list[str]:
    """Refuses an id that a spreadsheet damaged, or a wrong unit. A file of hotels only warns."""
    currencies = {str(hotel): code for hotel, code in read_hotels(snapshot).currency.items()}
    bid_units = loading.bid_units(snapshot)
    known = {*currencies, *(hotel for hotel, _ in bid_units)}
    notes = [f"{doubt}." for file in files if (doubt := mangled_id(file, known))]
    if table == "hotels":
        given = dict(rows[["hotel_id", "currency"]].dropna().to_numpy())
        notes += [
            f"Hotel {hotel} changes from {old} to {new}. Its stored amounts are not converted."
            for hotel, new in given.items()
            if (old := currencies.get(hotel)) and old != new
        ]
        currencies |= given
    elif notes:
        raise AdsoptError(
            f"{notes[0]} Format the column as text and type the id again. If it is another "
            "hotel, import it into hotels first."
        )
    if table == "constraints":
        stated = rows[[*CAMPAIGN, "bid_unit"]].dropna().to_numpy()
        bid_units |= {(hotel, metasearch): unit for hotel, metasearch, unit in stated}
    elif table != "hotels" and bid_units:
        notes += without_constraints(rows, bid_units)
    check_units(files, currencies, bid_units)
    return notes


def _batches(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Divides rows, which are sorted by hotel, without splitting a hotel."""
    starts = np.flatnonzero(~rows.hotel_id.duplicated())
    first = 0
    for at, start in enumerate(starts):
        if start - starts[first] >= ROWS_PER_WRITE or at - first >= HOTELS_PER_WRITE:
            yield rows.iloc[starts[first] : start]
            first = at
    yield rows.iloc[starts[first] :]
