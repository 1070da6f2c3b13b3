from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from adsopt.cli.options import choice, with_database
from adsopt.domain.names import SUBCAMPAIGN, InputTable

if TYPE_CHECKING:
    from adsopt.jobs.import_ import Imported
    from adsopt.store.db.database import Database


def _either(*words: str) -> "click.Choice[str]":
    return click.Choice(words, case_sensitive=False)


@click.command("import")
@click.argument("table", type=choice(InputTable), metavar="TABLE")
@click.argument(
    "paths",
    nargs=-1,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE...",
)
@click.option("--metasearch", metavar="NAME", help="For files without a metasearch column.")
@click.option(
    "--missing",
    type=_either("keep", "drop"),
    help="What to do with stored countries, devices or columns that the files leave out. "
    "Default: refuse to lose them.",
)
@click.option("--decimal", type=_either("point", "comma"), help="Settles a number like 1.234.")
@click.option(
    "--date-order", type=_either("dmy", "mdy", "ymd"), help="Settles a date like 01/02/2026."
)
@click.option(
    "--encoding", metavar="NAME", help="For text that is not Unicode or Western European."
)
@click.option("--sheet", metavar="NAME", help="For a workbook in which several sheets would fit.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--template", is_flag=True, help="Print a file to fill in for TABLE.")
@with_database
def command(
    database: "Database", table: InputTable, paths: tuple[Path, ...], **options: Any
) -> None:
    """Load CSV, TSV or xlsx files into an input table: all of them, or nothing.

    TABLE is hotels, constraints, bid_limits, metasearches_countries, bids or observations.
    Observations replace what is stored for their campaigns' days; other rows replace the row with
    their key. Loading a file twice changes nothing.
    """
    if options.pop("template") == bool(paths):
        raise click.UsageError("Give either the files to import, or --template.")

    from adsopt.cli.logs import progress
    from adsopt.cli.output import print_destination
    from adsopt.files.layout import Hints
    from adsopt.jobs.import_ import ImportRequest, import_files, table_template

    if not paths:
        click.echo(table_template(table), nl=False)
        return
    missing, dry_run = options.pop("missing"), options.pop("dry_run")
    request = ImportRequest(table, paths, Hints(**options), missing, dry_run)
    with progress() as report:
        imported = import_files(database, request, report)
    _print_summary(table, len(paths), imported)
    print_destination(database.name, "this is a dry run" if dry_run else "")


def _print_summary(table: InputTable, files: int, imported: "Imported") -> None:
    from adsopt.cli.output import print_table
    from adsopt.domain.money import counted
    from adsopt.files.layout import key_text

    click.echo(f"Read {counted(imported.rows_read, 'row')} from {counted(files, 'file')}.")
    for note in imported.notes:
        click.echo(note)
    is_dated = "date" in imported.outcomes
    rows = [
        [
            str(outcome),
            f"{len(keys):,}",
            f"{keys.hotel_id.nunique():,}",
            *([min(keys.date), max(keys.date)] if is_dated else []),
            key_text(list(keys.filter(SUBCAMPAIGN).iloc[0])),
        ]
        for outcome, keys in imported.outcomes.groupby("outcome", observed=True)
    ]
    counts = ">Sub-campaign days" if table == "observations" else ">Rows"
    print_table(
        table, ["", counts, ">Hotels", *(["From", "To"] if is_dated else []), "Such as"], rows
    )
