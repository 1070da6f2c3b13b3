"""What the user asked of a job that decides, and whether its result may be published."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from adsopt.errors import AdsoptError
from adsopt.pipeline.crew import Crew
from adsopt.settings import Settings
from adsopt.store.db.snapshot import Snapshot
from adsopt.store.inputs.campaigns import active_hotels
from adsopt.store.inputs.observations import has_observations

log = logging.getLogger(__name__)

Progress = Callable[[str, int, int], None]  # what is under way, how much is done, out of how much


def no_progress(step: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Request:
    as_of: date
    hotels: tuple[str, ...] = ()  # none means all
    dry_run: bool = False
    publish: bool = False  # write even an experiment
    crew: Crew = field(default_factory=Crew)

    def why_unpublished(self, chosen: str, configured: str, latest: date | None) -> str:
        """Empty if the result is to be written. An experiment never replaces what cron wrote."""
        if self.dry_run:
            return "this is a dry run"
        if self.publish:
            return ""
        if chosen != configured:
            return f"{chosen} is an experiment beside {configured}; --publish writes it"
        if latest and self.as_of < latest:
            log.warning("Results for %s are already published, so these only print.", latest)
            return f"results for {latest} are already published; --publish writes these too"
        return ""


def covered_hotels(snapshot: Snapshot, request: Request, settings: Settings) -> list[str]:
    """The hotels to work on, sorted. Refuses a request that can give no result."""
    active = active_hotels(snapshot)
    if not active:
        raise AdsoptError(
            "There is no active campaign. Add a row to the constraints for each one: "
            "adsopt import --template constraints shows how."
        )
    asked = sorted({snapshot.hotel(hotel) for hotel in request.hotels})
    if unknown := sorted(set(asked) - set(active)):
        raise AdsoptError(
            f"No active campaign belongs to the hotel {', '.join(unknown)}. Ids are text, so "
            f"leading zeros count; they look like {', '.join(active[:3])}."
        )
    calendar = settings.data.calendar(request.as_of)
    if not has_observations(snapshot, active, calendar):
        raise AdsoptError(
            f"There are no observations from {calendar.first_day} to {calendar.last_day}. "
            "Load those days, or choose another date with --as-of."
        )
    return asked or active
