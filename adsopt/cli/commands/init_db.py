from typing import TYPE_CHECKING

import click

from adsopt.cli.options import with_database

if TYPE_CHECKING:
    from adsopt.store.db.database import Database


@click.command("init-db")
@with_database
def command(database: "Database") -> None:
    """Create the missing tables, and upgrade adsopt's own.

    It never alters or drops an input table that exists, so it is safe to run again.
    """
    from adsopt.cli.logs import log
    from adsopt.store.db.setup import input_warnings, set_up

    created = set_up(database)
    click.echo(f"The {database.name} is ready. Created: {', '.join(created) or 'nothing'}.")
    for warning in input_warnings(database):
        log.warning("%s", warning)
