from typing import TYPE_CHECKING

import click

from adsopt.cli.options import (
    as_of_option,
    format_option,
    hotel_option,
    with_crew,
    with_database,
    with_dry_request,
)

if TYPE_CHECKING:
    from adsopt.pipeline.request import Request
    from adsopt.store.db.database import Database


@click.command("check")
@as_of_option
@hotel_option
@format_option
@with_dry_request
@with_database
@with_crew
def command(database: "Database", request: "Request", output_format: str) -> None:
    """Say whether the database is ready for a night.

    It finds bad loads, stopped tracking, rows lost to cleaning, unknown names, missing bids and
    impossible limits, and says how to fix each. It exits 3 if the night would leave something out
    or hold it for a fault. It writes nothing.
    """
    import pandas as pd

    from adsopt.cli.logs import progress
    from adsopt.cli.output import finish, print_rows
    from adsopt.cli.summaries.check import print_findings
    from adsopt.domain.money import counted
    from adsopt.jobs.check import check
    from adsopt.quality.findings import Finding

    with progress() as report:
        findings = check(database, request, report)
    if output_format == "table":
        print_findings(findings, request.as_of)
    else:
        print_rows(pd.DataFrame(findings, columns=Finding._fields), output_format)
    if faults := sum(finding.level == "fault" for finding in findings):
        finish([f"Not ready for {request.as_of}: adsopt check found {counted(faults, 'fault')}."])
