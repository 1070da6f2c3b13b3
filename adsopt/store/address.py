"""Database URLs: read one as people type it, and name it without its secrets."""

import re
from urllib.parse import quote, unquote

import sqlalchemy as sa

from adsopt.errors import UsageError

EXAMPLES = "Write it like sqlite:///adsopt.db or mysql+pymysql://user:password@host/database."
LOGIN = re.compile(r"(?P<user>[\w+]+://[^:/]*:)(?P<password>.*)(?P<place>@[^@]*)", re.DOTALL)


def parse_url(text: str) -> sa.URL:
    """The password runs to the last @, so that one with @ or / cannot pass for a host."""
    text = text.strip()
    if login := LOGIN.fullmatch(text):
        text = login["user"] + quote(unquote(login["password"]), safe="") + login["place"]
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise UsageError(f"The database URL cannot be read. {EXAMPLES}") from None
    if url.get_backend_name() == "sqlite":
        if url.host or url.username:
            raise UsageError(f"A SQLite URL has three slashes before its path. {EXAMPLES}")
        return url.set(drivername="sqlite")
    if url.get_backend_name() not in ("mysql", "mariadb"):
        raise UsageError(f"adsopt works with SQLite and MariaDB only. {EXAMPLES}")
    if not url.database:
        raise UsageError(f"The MariaDB URL names no database. {EXAMPLES}")
    return url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})


def describe(url: sa.URL) -> str:
    if url.drivername == "sqlite":
        return f"SQLite file {url.database}" if url.database else "in-memory database"
    host = f"{url.host or 'localhost'}:{url.port}" if url.port else url.host or "localhost"
    return f"MariaDB database {url.database} at {url.query.get('unix_socket', host)}"
