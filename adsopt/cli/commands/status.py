from datetime import date, timedelta
from typing import TYPE_CHECKING

import click

from adsopt.cli.options import with_database
from adsopt.errors import AdsoptError

if TYPE_CHECKING:
    from adsopt.jobs.status import Status
    from adsopt.store.db.database import Database


@click.command("status")
@click.option(
    "--max-hours",
    type=click.IntRange(1, 100_000),
    default=26,
    metavar="N",
    help="A night is overdue when the last one began longer ago than this. Default: 26.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="json is for monitoring.",
)
@with_database
def command(database: "Database", max_hours: int, output_format: str) -> None:
    """Show the last runs and the age of the data.

    For monitoring, it exits 1 when the last night failed, was interrupted or is overdue, and 3
    when that night left something out. It writes nothing.
    """
    import json
    from dataclasses import asdict

    from adsopt.cli.output import finish
    from adsopt.jobs.status import read_status
    from adsopt.store.outputs.runs import now

    moment = now()
    status = read_status(database, moment, timedelta(hours=max_hours))
    if output_format == "json":
        click.echo(json.dumps(asdict(status), indent=1, default=str))
    else:
        _print_status(status, moment.date())
    if status.problems:
        raise AdsoptError("\n".join(status.problems))
    finish(status.faults)


def _print_status(status: "Status", today: date) -> None:
    from adsopt.cli.output import print_table
    from adsopt.domain.money import some

    night, newest, behind = status.night, status.newest_observation, status.hotels_behind
    click.echo(f"Last night: {f'for {night.as_of}, {night.outcome}' if night else 'none'}")
    age = f"{newest}, {(today - newest).days:,} days old" if newest else "none"
    click.echo(f"Newest observations: {age}")
    if newest and behind:
        click.echo(f"Active hotels without rows for that day: {len(behind):,} ({some(behind)})")
    rows = [
        [
            f"{run.start:%Y-%m-%d %H:%M}",
            run.command,
            str(run.as_of or ""),
            f"{(run.end - run.start).total_seconds():,.0f}" if run.end else "",
            run.outcome,
        ]
        for run in status.runs
    ]
    if rows:
        print_table("Last runs", ["Began (UTC)", "Command", "For", ">Seconds", "Outcome"], rows)
