"""The inputs as one transaction sees them, with every key in its one true spelling."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from adsopt.domain.columns import Floats, Texts
from adsopt.domain.names import COUNTRY_ALIASES, DEVICES, OTHER_DEVICE, InputTable
from adsopt.errors import AdsoptError
from adsopt.settings import TableSettings
from adsopt.store.tables.inputs import REQUIRED, input_tables

UNREADABLE = -np.inf  # stands for text in a number column, so that every range check refuses it


@dataclass(frozen=True)
class Catalogue:
    """What has been looked up about each input. It holds for any snapshot of the same rows."""

    columns: dict[InputTable, list[str]] = field(default_factory=dict)
    spellings: dict[InputTable, list[Any]] = field(default_factory=dict)


class Snapshot:
    def __init__(self, connection: sa.Connection, names: TableSettings) -> None:
        self.connection = connection
        self.tables = input_tables(names)
        self.catalogue = Catalogue()
        self._by_hotel: dict[InputTable, dict[str, list[Any]]] = {}

    def columns(self, table: InputTable) -> list[str]:
        """Those of the contract's columns that the table or view really has."""
        if table not in self.catalogue.columns:
            name = self.tables[table].name
            no_rows = sa.select(sa.text("*")).select_from(sa.table(name)).limit(0)
            found = set(map(str.lower, self.connection.execute(no_rows).keys()))
            if missing := [column for column in REQUIRED[table] if column not in found]:
                raise AdsoptError(
                    f"The table {name} lacks these columns: {', '.join(missing)}. Add them, or "
                    "read it through a view that has them."
                )
            self.catalogue.columns[table] = [
                c.name for c in self.tables[table].c if c.name in found
            ]
        return self.catalogue.columns[table]

    def rows(self, table: InputTable, hotels: Collection[str] | None = None) -> sa.Subquery:
        """An input with all the contract's columns, untyped; those that it lacks are NULL."""
        present = self.columns(table)
        source = sa.table(self.tables[table].name, *map(sa.column, present))
        absent = [sa.null().label(c.name) for c in self.tables[table].c if c.name not in present]
        query = sa.select(source, *absent)
        if hotels is not None:
            query = query.where(source.c.hotel_id.in_(self.spellings(table, hotels)))
        return query.subquery()

    def spellings(self, table: InputTable, hotels: Collection[str]) -> list[Any]:
        """The ids of these hotels as the table holds them, so that its index can find them."""
        if table not in self._by_hotel:
            self._by_hotel[table] = {}
            for stored in self.stored_hotels(table):
                self._by_hotel[table].setdefault(self.hotel(stored), []).append(stored)
        known = self._by_hotel[table]
        return [stored for hotel in sorted(set(hotels)) for stored in known.get(hotel, [])]

    def stored_hotels(self, table: InputTable) -> list[Any]:
        if table not in self.catalogue.spellings:
            distinct = sa.select(self.rows(table).c.hotel_id).distinct()
            query = self._hops(table) if self._goes_hotel_by_hotel(table) else distinct
            self.catalogue.spellings[table] = list(self.connection.scalars(query))
        return self.catalogue.spellings[table]

    def summed(
        self, hotels: Collection[str], sums: Callable[[sa.Subquery], sa.Executable]
    ) -> pd.DataFrame:
        """Run a query that groups these hotels' observations. No group may span two hotels."""
        rows, ids = self.rows("observations"), self.spellings("observations", hotels)
        wanted = rows.c.hotel_id.in_(sa.bindparam("ids", expanding=True))
        query = sums(sa.select(rows).where(wanted).subquery())
        apart = ids and self._goes_hotel_by_hotel("observations")
        parts = [[each] for each in ids] if apart else [ids]
        return self.tidied(_cells(self.connection.execute(query, {"ids": part}) for part in parts))

    def _goes_hotel_by_hotel(self, table: InputTable) -> bool:
        """Quicker on SQLite, given an index: its DISTINCT reads every row, and GROUP BY sorts."""
        if self.connection.dialect.name != "sqlite":
            return False
        indexes = sa.inspect(self.connection).get_indexes(self.tables[table].name)
        whole = (
            index for index in indexes if "sqlite_where" not in index.get("dialect_options", {})
        )
        return any(index["column_names"][0] == "hotel_id" for index in whole)

    def _hops(self, table: InputTable) -> sa.Select[Any]:
        hotel = sa.table(self.tables[table].name, sa.column("hotel_id")).c.hotel_id
        found = sa.select(sa.func.min(hotel).label("id")).cte(recursive=True)
        following = sa.select(sa.func.min(hotel)).where(hotel > found.c.id).correlate(found)
        found = found.union_all(
            sa.select(following.scalar_subquery()).where(found.c.id.is_not(None))
        )
        return sa.select(found.c.id).where(found.c.id.is_not(None))

    def hotel(self, stored: Any) -> str:
        """An id as the constraints spell it. Case matters only where it tells two hotels apart."""
        spelling = _text(stored)
        alike = self._hotels_by_lower_case.get(spelling.lower(), set())
        return next(iter(alike)) if len(alike) == 1 else spelling

    @cached_property
    def _hotels_by_lower_case(self) -> dict[str, set[str]]:
        hotels: dict[str, set[str]] = {}
        for spelling in map(_text, self.stored_hotels("constraints")):
            hotels.setdefault(spelling.lower(), set()).add(spelling)
        return hotels

    def frame(
        self, query: sa.Executable, *, texts: Sequence[str] = (), dates: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Run a query, and return its rows tidied."""
        return self.tidied(_cells([self.connection.execute(query)]), texts=texts, dates=dates)

    def tidied(
        self, cells: pd.DataFrame, *, texts: Sequence[str] = (), dates: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Keys get their true spelling; any other column not named as text or date is a number."""
        readers: dict[str, Callable[[Texts], Any]] = {
            "hotel_id": _each(self.hotel),
            "metasearch": _each(lambda name: _text(name).lower()),
            "user_country": _each(_country),
            "hotel_country": _each(_country),
            "device": _each(_device),
            **dict.fromkeys(texts, _each(_text)),
            **dict.fromkeys(dates, as_dates),
        }
        read = {name: readers.get(name, _numbers)(cells[name].to_numpy()) for name in cells.columns}
        return pd.DataFrame(
            {name: pd.Series(values, dtype=values.dtype) for name, values in read.items()}
        )


def _cells(results: Iterable[sa.CursorResult[Any]]) -> pd.DataFrame:
    """Plain tuples, because the garbage collector crawls over every Row that is kept."""
    rows: list[Any] = []
    for result in results:
        for part in result.partitions(500):
            rows += map(tuple, part)
    return pd.DataFrame(rows, columns=list(result.keys()), dtype=object)


def as_dates(values: Texts) -> Texts:
    """Days, from dates or ISO text, with any time of day cut off. NaT where unreadable."""
    days = _each(lambda value: _text(value)[:10])(values)
    return pd.to_datetime(days, format="%Y-%m-%d", errors="coerce").to_numpy("datetime64[s]")


def _each(tidy: Callable[[Any], str]) -> Callable[[Texts], Texts]:
    def tidy_all(values: Texts) -> Texts:
        codes, distinct = pd.factorize(values)
        return np.array([*map(tidy, distinct), tidy(None)], dtype=object)[codes]

    return tidy_all


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _country(value: Any) -> str:
    code = _text(value).upper()
    return COUNTRY_ALIASES.get(code, code)


def _device(value: Any) -> str:
    device = _text(value).lower()
    return device if device in DEVICES else OTHER_DEVICE


def _numbers(values: Texts) -> Floats:
    try:
        return values.astype(float)
    except (TypeError, ValueError):
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        return np.where(np.isnan(numbers) & (_each(_text)(values) != ""), UNREADABLE, numbers)
