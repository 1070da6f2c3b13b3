"""Whatever a file holds, reading it gives sound rows or a message."""

import io
import random
import zipfile
from datetime import date
from pathlib import Path

import pycountry
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from adsopt.domain.names import INPUT_TABLES
from adsopt.errors import AdsoptError
from adsopt.files.countries import read_country
from adsopt.files.dates import read_date
from adsopt.files.layout import KEYS
from adsopt.files.numbers import read_number
from adsopt.jobs.import_ import table_template
from tests.files.reports import CLEAN_ROWS, HEADER, read, saved, workbook

PIECES = [
    *(piece.encode() for piece in ',;\t\n\r".-%€ 09e\x00\ufeff²٣'),
    *(b"", b"\xff", b"--", b"Total", b"NaN", b"1e999", b"9" * 400, b"31/12/99", b"(EUR)", b"# a"),
]
quick = settings(max_examples=150, derandomize=True, database=None, deadline=None)


def mutated(content, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        content = content[:at] + rng.choice(PIECES) + content[at + rng.choice([0, 0, 1, 4, 30]) :]
    return content


def is_read(name, table):
    try:
        rows = read(name, table=table)
    except AdsoptError as error:
        message = str(error)
    else:
        assert rows[KEYS[table]].notna().all(axis=None)
        numbers = rows.select_dtypes("number").fillna(0)
        assert ((numbers >= 0) & (numbers < 1e16)).all(axis=None)
        return True
    assert name in message
    return False


def test_damaged_text_files():
    rng, outcomes = random.Random(1), set()
    for table in INPUT_TABLES * 40:
        content = mutated(table_template(table).encode(), rng)
        outcomes.add(is_read(saved(content), table))
    assert outcomes == {True, False}


def test_damaged_workbooks():
    whole = Path(workbook({"May": [HEADER.split(","), *CLEAN_ROWS]})).read_bytes()
    rng, outcomes, parts = random.Random(2), set(), zipfile.ZipFile(io.BytesIO(whole))
    for damaged in [*parts.namelist(), *["xl/worksheets/sheet1.xml"] * 4] * 4:
        with zipfile.ZipFile("damaged.xlsx", "w") as archive:
            for part in parts.namelist():
                content = parts.read(part)
                archive.writestr(part, mutated(content, rng) if part == damaged else content)
        outcomes.add(is_read("damaged.xlsx", "observations"))
        outcomes.add(is_read(saved(mutated(whole, rng), "damaged.xlsx"), "observations"))
    assert outcomes == {True, False}


@quick
@given(
    st.decimals(0, 10**9, places=3),
    st.sampled_from(["en_US point", "en_IN point", "pl_PL comma", "de_DE comma", "fr_FR comma"]),
)
def test_numbers_are_read_as_each_locale_writes_them(value, convention):
    locale, mark = convention.split()
    assert read_number(format_decimal(value, locale=locale), "cost").readings[mark] == float(value)


@quick
@given(
    st.dates(date(2000, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["en_US mdy", "en_GB dmy", "de_DE dmy", "sv_SE ymd", "ja_JP ymd"]),
    st.sampled_from(["short", "medium"]),
)
def test_dates_are_read_as_each_locale_writes_them(day, convention, length):
    locale, order = convention.split()
    text = format_date(day, length if locale != "sv_SE" else "short", locale)
    assert read_date(text)[order] == day.isoformat()


def test_every_country_is_known_by_its_codes_and_name():
    for country in pycountry.countries:
        spellings = [country.alpha_2.lower(), country.alpha_3, country.name]
        assert set(map(read_country, spellings)) == {country.alpha_2}
