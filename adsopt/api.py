"""The Python API: a method for each command, under the command's name and options.

Each method imports its job when it is called, so that a quick command loads no other's libraries.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, Unpack, overload

from pydantic import Field, PositiveInt, TypeAdapter, ValidationError

from adsopt.domain.names import ColdStartMethod, Detector, InputTable, OpeningMethod, Strategy
from adsopt.errors import UsageError
from adsopt.pipeline.request import Progress, Request, no_progress
from adsopt.settings import Country, load_settings
from adsopt.store.db.database import Database

if TYPE_CHECKING:
    from adsopt.jobs.check import CheckResult
    from adsopt.jobs.coldstart_init import ColdStart
    from adsopt.jobs.explain import HotelExplanation
    from adsopt.jobs.export import Exported
    from adsopt.jobs.import_ import Imported
    from adsopt.jobs.monitor_trends import Trends
    from adsopt.jobs.nightly import NightlyRun
    from adsopt.jobs.open_countries import Openings
    from adsopt.jobs.report import WrittenReport
    from adsopt.jobs.status import Health
    from adsopt.jobs.suggest_bids import BidRun
    from adsopt.pipeline.validation import Validation

Limit = Annotated[float, Field(ge=0, allow_inf_nan=False)]
HotelIds = Annotated[tuple[str, ...], Field(min_length=1)]  # an empty list must not mean all
FilePath = str | os.PathLike[str]


class Selection(TypedDict, total=False):
    as_of: date | str | None  # the day on which the bids apply; today by default
    hotel: str | Iterable[str] | None  # one id or several; all by default


class ReadOptions(Selection, total=False):
    workers: int | None
    scheduler: str | None


class RunOptions(ReadOptions, total=False):
    dry_run: bool
    publish: bool


def connect(
    url: str | None = None, config: FilePath | None = None, progress: Progress = no_progress
) -> Connection:
    """Prepares to work on a database. Each method opens and closes its own connection.

    Without `url`, ADSOPT_DATABASE_URL or the settings name the database. Without `config`,
    ADSOPT_CONFIG names the settings file, or the defaults apply.
    """
    config = config or os.environ.get("ADSOPT_CONFIG")
    settings = load_settings(Path(config) if config else None)
    return Connection(Database(settings, url or os.environ.get("ADSOPT_DATABASE_URL")), progress)


@dataclass(frozen=True)
class Connection:
    """A method raises AdsoptError where its command would exit 1, and UsageError for 2.

    Where the command would exit 3, the result's `faults` list is not empty.
    """

    database: Database
    progress: Progress = no_progress

    def __repr__(self) -> str:
        return f"<adsopt connection to the {self.database.name}>"

    def nightly(self, **options: Unpack[RunOptions]) -> NightlyRun:
        """Runs trends, openings, cold start and bids, each by its configured method."""
        from adsopt.jobs.nightly import nightly

        return nightly(self.database, self._request(**options))

    def suggest_bids(
        self, *, strategy: Strategy | None = None, **options: Unpack[RunOptions]
    ) -> BidRun:
        """Chooses a bid for every open sub-campaign: see the result's `bids` and `plans`."""
        from adsopt.jobs.suggest_bids import suggest_bids

        strategy = _checked("strategy", strategy, Strategy)
        return suggest_bids(self.database, self._request(**options), strategy)

    def open_countries(
        self, *, method: OpeningMethod | None = None, **options: Unpack[RunOptions]
    ) -> Openings:
        """Finds closed countries worth opening: see the result's `suggestions`."""
        from adsopt.jobs.open_countries import open_countries

        method = _checked("method", method, OpeningMethod)
        return open_countries(self.database, self._request(**options), method)

    def monitor_trends(
        self, *, detector: Detector | None = None, **options: Unpack[RunOptions]
    ) -> Trends:
        """Finds where demand rose or fell: see the result's `detections`."""
        from adsopt.jobs.monitor_trends import monitor_trends

        detector = _checked("detector", detector, Detector)
        return monitor_trends(self.database, self._request(**options), detector)

    @overload
    def coldstart_init(self, *, validate: Literal[True], **options: Any) -> Validation: ...
    @overload
    def coldstart_init(self, **options: Any) -> ColdStart: ...
    def coldstart_init(
        self,
        *,
        method: ColdStartMethod | None = None,
        country: str | None = None,
        validate: bool = False,
        **options: Any,
    ) -> ColdStart | Validation:
        """Gives new sub-campaigns their `curves` or, with `validate`, both methods' `errors`."""
        from adsopt.jobs.coldstart_init import coldstart_init

        request, method = self._request(**options), _checked("method", method, ColdStartMethod)
        country = _checked("country", country, Country)
        if not validate:
            return coldstart_init(self.database, request, method, country or "")
        if method or country or request.publish:
            raise UsageError(
                "--validate tries both methods on every country, and writes nothing. "
                "Leave out --method, --country and --publish."
            )
        from adsopt.pipeline.validation import validate_coldstart

        return validate_coldstart(self.database, request)

    def check(self, **options: Unpack[ReadOptions]) -> CheckResult:
        """Says whether the database is ready for a night: see the result's `findings`."""
        from adsopt.jobs.check import check

        return check(self.database, self._request(**options))

    def explain(
        self,
        hotel: str,
        *,
        metasearch: str | None = None,
        country: str | None = None,
        device: str | None = None,
        min_roi: float | None = None,
        daily_budget: float | None = None,
        plot: FilePath | None = None,
        as_of: date | str | None = None,
    ) -> HotelExplanation:
        """Gives the evidence behind a hotel's `bids` and `campaigns`, and the limits that bind."""
        from adsopt.jobs.explain import Question, explain

        limits = {"min_roi": min_roi, "daily_budget": daily_budget}
        what_if = {name: _checked(name, x, Limit) for name, x in limits.items() if x is not None}
        request = self._request(as_of=as_of, hotel=[hotel], workers=1)
        question = Question.of(metasearch, country, device, what_if)
        return explain(self.database, request, question, Path(plot) if plot else None)

    def report(
        self, *, output: FilePath | None = None, **options: Unpack[ReadOptions]
    ) -> WrittenReport:
        """Writes the night's report as an HTML file, for all hotels or for one."""
        from adsopt.jobs.report import write_report

        return write_report(
            self.database, self._request(**options), Path(output) if output else None
        )

    def export(
        self,
        file: FilePath | None = None,
        *,
        metasearch: str | None = None,
        changes: bool = False,
        micros: bool = False,
        overwrite: bool = False,
        **options: Unpack[Selection],
    ) -> Exported:
        """Gives a night's stored `bids`, ready to upload, and saves them to any `file`."""
        from adsopt.jobs.export import ExportOptions, export

        wanted = ExportOptions(metasearch, changes, micros, Path(file) if file else None, overwrite)
        return export(self.database, self._request(**options), wanted)

    def import_(
        self,
        table: InputTable,
        *files: FilePath,
        missing: Literal["keep", "drop"] | None = None,
        dry_run: bool = False,
        **hints: str | None,
    ) -> Imported:
        """Loads files into a table. `hints` are the command's other options, such as decimal."""
        from adsopt.files.layout import Hints
        from adsopt.jobs.import_ import ImportRequest, import_files

        table, paths = _checked("table", table, InputTable), list(map(Path, files))
        missing = _checked("missing", missing, Literal["keep", "drop"])
        request = ImportRequest(table, paths, Hints(**hints), missing, dry_run)
        return import_files(self.database, request, self.progress)

    def init_db(self) -> list[str]:
        """Creates the missing tables, upgrades adsopt's own, and returns the names created."""
        from adsopt.jobs.init_db import init_db

        return init_db(self.database)

    def status(self, *, max_hours: int = 26) -> Health:
        """Gives the last runs, the age of the data, and any `problems` with the last night."""
        from adsopt.jobs.status import read_status
        from adsopt.store.outputs.runs import now

        return read_status(self.database, now(), timedelta(hours=max_hours))

    def prune(self, *, keep_days: int = 400, dry_run: bool = False) -> dict[str, int]:
        """Removes old results, and returns how many rows each table lost."""
        from adsopt.jobs.prune import prune

        return prune(self.database, date.today(), keep_days, dry_run=dry_run)

    def _request(
        self,
        *,
        as_of: date | str | None = None,
        hotel: str | Iterable[str] | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        dry_run: bool = False,
        publish: bool = False,
    ) -> Request:
        return Request(
            as_of=_checked("as_of", as_of, date) or date.today(),
            hotels=_checked("hotel", [hotel] if isinstance(hotel, str) else hotel, HotelIds) or (),
            dry_run=dry_run,
            publish=publish,
            workers=_checked("workers", workers, PositiveInt),
            scheduler=scheduler,
            progress=self.progress,
        )


def _checked(option: str, value: Any, kind: Any) -> Any:
    """The value as that type, such as a date from its ISO text. None stays None."""
    try:
        return None if value is None else TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f"Correct the option {option}: {problem}.") from None
