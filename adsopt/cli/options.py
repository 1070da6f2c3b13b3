"""Options that several commands share. Each decorator hands its command one ready value."""

from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from datetime import date, datetime
from functools import wraps
from io import StringIO
from pathlib import Path
from typing import Any, get_args

import click

Command = Callable[..., None]

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def choice(literal: Any) -> "click.Choice[str]":
    return click.Choice(get_args(literal), case_sensitive=False)


config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    envvar="ADSOPT_CONFIG",
    help="Settings in TOML. Else ADSOPT_CONFIG, else the defaults.",
)


_database_option = click.option(
    "--database",
    "url",
    metavar="URL",
    envvar="ADSOPT_DATABASE_URL",
    help="Else ADSOPT_DATABASE_URL, else the settings file, else sqlite:///adsopt.db.",
)
_quiet_option = click.option(
    "--quiet", "-q", is_flag=True, help="Print nothing unless something is wrong."
)
_verbose_option = click.option(
    "--verbose", is_flag=True, help="Log details, and a bug's traceback."
)
_log_format_option = click.option(
    "--log-format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="json logs one object a line on stderr.",
)


def with_database(command: Command) -> Command:
    """Passes `database`, which carries the settings, and sets up logging."""

    @_database_option
    @config_option
    @_quiet_option
    @_verbose_option
    @_log_format_option
    @wraps(command)
    def opened(
        url: str | None,
        config: Path | None,
        quiet: bool,
        verbose: bool,
        log_format: str,
        **options: Any,
    ) -> None:
        if quiet and verbose:
            raise click.UsageError("--quiet and --verbose contradict each other. Give one.")

        from adsopt.cli.logs import start_logging
        from adsopt.settings import load_settings

        start_logging(quiet=quiet, verbose=verbose, as_json=log_format == "json")
        settings = load_settings(config)

        from adsopt.store.db.database import Database

        with redirect_stdout(StringIO()) if quiet and not _prints_data(options) else nullcontext():
            command(database=Database(settings, url), **options)

    return opened


def _prints_data(options: dict[str, Any]) -> bool:
    """--quiet drops summaries, but never rows that the user may be saving."""
    if click.get_current_context().command.name == "export":
        return options["path"] is None
    return options.get("output_format") in ("csv", "json") or bool(options.get("template"))


def _as_day(_context: click.Context, _option: click.Parameter, given: datetime | None) -> date:
    if given and not 2000 <= given.year < 2200:
        raise click.BadParameter("the year must lie between 2000 and 2199.")
    return given.date() if given else date.today()


as_of_option = click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    callback=_as_day,
    metavar="YYYY-MM-DD",
    help="The day on which the bids will apply. Default: today.",
)
hotel_option = click.option(
    "--hotel", "hotels", metavar="ID", multiple=True, help="Only this hotel. Repeatable."
)
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="table is a summary; csv and json give every row.",
)


def _as_plot(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Checked now, rather than after minutes of work."""
    if path and path.suffix.lower() not in PLOT_SUFFIXES:
        raise click.BadParameter(f"its name must end in one of {', '.join(PLOT_SUFFIXES)}.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


def plot_option(drawn: str) -> Callable[[Command], Command]:
    return click.option(
        "--plot",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        callback=_as_plot,
        metavar="FILE",
        help=f"Draw {drawn} into a .png, .svg or .pdf file.",
    )


def with_request(command: Command) -> Command:
    """For commands that decide: passes `request` and `output_format`."""

    @as_of_option
    @hotel_option
    @click.option("--dry-run", is_flag=True, help="Print, and write nothing.")
    @click.option(
        "--publish",
        is_flag=True,
        help="Write even an experiment: another method than the configured one, or an earlier "
        "date than the latest published.",
    )
    @format_option
    @wraps(command)
    def asked(
        as_of: date, hotels: tuple[str, ...], dry_run: bool, publish: bool, **options: Any
    ) -> None:
        if dry_run and publish:
            raise click.UsageError("--dry-run and --publish contradict each other. Give one.")

        from adsopt.pipeline.request import Request

        command(request=Request(as_of, hotels, dry_run, publish), **options)

    return asked


def with_dry_request(command: Command) -> Command:
    """For commands that only read, beneath their --as-of and --hotel: passes `request`."""

    @wraps(command)
    def asked(as_of: date, hotels: tuple[str, ...], **options: Any) -> None:
        from adsopt.pipeline.request import Request

        command(request=Request(as_of, hotels, dry_run=True), **options)

    return asked


def with_crew(command: Command) -> Command:
    """Goes beneath with_request and with_database, and adds any workers to the `request`."""

    @click.option(
        "--workers",
        type=click.IntRange(1, 61),
        metavar="N",
        help="Read and plan hotels in this many processes. Default: one a core, up to 4, where "
        "there are hotels enough.",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Or on this Dask cluster's workers.")
    @wraps(command)
    def staffed(workers: int | None, scheduler: str | None, **options: Any) -> None:
        if workers and scheduler:
            raise click.UsageError("--workers and --scheduler contradict each other. Give one.")

        from adsopt.pipeline.crew import Crew

        options["request"] = replace(options["request"], crew=Crew(workers, scheduler))
        command(**options)

    return staffed
