from datetime import date
from typing import TYPE_CHECKING

import click

from adsopt.cli.options import with_database

if TYPE_CHECKING:
    from adsopt.store.db.database import Database


@click.command("prune")
@click.option(
    "--keep-days",
    type=click.IntRange(max=36_500),
    default=400,
    metavar="N",
    help="Keep the latest results, and those of this many days before. Default: 400.",
)
@click.option("--dry-run", is_flag=True, help="Count, and remove nothing.")
@with_database
def command(database: "Database", keep_days: int, dry_run: bool) -> None:
    """Remove old results and old runs.

    It never removes inputs, anchors, trends or the latest night.
    """
    from adsopt.domain.money import counted
    from adsopt.jobs.prune import prune

    removed = prune(database, date.today(), keep_days, dry_run=dry_run)
    click.echo(f"{'Would remove' if dry_run else 'Removed'} from the {database.name}:")
    for table, rows in removed.items():
        click.echo(f"  {table}: {counted(rows, 'row')}")
