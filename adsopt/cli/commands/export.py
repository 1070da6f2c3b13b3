import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from adsopt.cli.options import as_of_option, hotel_option, with_database

if TYPE_CHECKING:
    from adsopt.store.db.database import Database

log = logging.getLogger(__name__)


@click.command("export")
@click.argument(
    "path", required=False, type=click.Path(dir_okay=False, path_type=Path), metavar="[FILE]"
)
@as_of_option
@hotel_option
@click.option("--metasearch", metavar="NAME", help="Only this metasearch.")
@click.option("--changes", "only_changes", is_flag=True, help="Only countries where a bid changes.")
@click.option("--micros", is_flag=True, help="Add each base bid in Google's micros.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@with_database
def command(database: "Database", path: Path | None, overwrite: bool, **wanted: Any) -> None:
    """Write a night's stored bids to a .csv or .xlsx FILE, or print them as CSV.

    Each country comes whole: its base bid, and the multiplier of every device. Once the bids are
    uploaded, `adsopt import bids FILE` records that they are in force.
    """
    if path and path.suffix.lower() not in (".csv", ".xlsx"):
        raise click.UsageError(f"The name {path} must end in .csv or .xlsx.")
    if path and path.exists() and not overwrite:
        raise click.UsageError(f"{path} exists. Choose another name, or give --overwrite.")

    from adsopt.domain.money import counted
    from adsopt.files.saving import save
    from adsopt.files.spreadsheets import as_csv, as_workbook
    from adsopt.jobs.export import ExportRequest, export_bids

    request = ExportRequest(**wanted)
    exported = export_bids(database, request)
    rows = exported.rows
    for warning in exported.warnings:
        log.warning("%s", warning)
    if path is None:
        click.echo(as_csv(rows), nl=False)
        return
    save(path, as_workbook(rows, "bids") if path.suffix.lower() == ".xlsx" else as_csv(rows))
    hotels = counted(rows.hotel_id.nunique(), "hotel")
    click.echo(f"Wrote {counted(len(rows), 'bid')} of {hotels} for {request.as_of} to {path}.")
