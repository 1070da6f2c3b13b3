from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from adsopt.cli.options import as_of_option, with_crew, with_database, with_dry_request

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


@click.command("report")
@click.option(
    "--hotel",
    "hotels",
    metavar="ID",
    multiple=True,
    help="A report for this hotel alone, with no other hotel's name or figures.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The .html file to write. Default: adsopt-report-DATE.html, with the hotel's id if any.",
)
@as_of_option
@with_dry_request
@with_database
@with_crew
def command(database: "Database", request: "Request", output: Path | None) -> None:
    """Write the night's report as one HTML file.

    It works offline and prints well. It shows the published bids or, where there are none, those
    that suggest-bids would give. It writes nothing to the database.
    """
    if len(request.hotels) > 1:
        raise click.UsageError("A report is for one hotel, or for all. Give --hotel once.")
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"--output must end in .html, and {output} does not.")

    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish
    from adsopt.domain.money import counted
    from adsopt.files.saving import save
    from adsopt.jobs.report import gather_report
    from adsopt.report.page import render

    hotels = (quote(hotel, safe="") for hotel in request.hotels)
    path = output or Path("-".join(["adsopt-report", *hotels, f"{request.as_of}.html"]))
    with progress() as report:
        contents = gather_report(database, request, report)
        report("Writing the report", 0, 1)
        save(path, render(contents).encode())
    click.echo(f"The report on {counted(len(contents.campaigns), 'campaign')} is in {path}.")
    finish(contents.faults)
