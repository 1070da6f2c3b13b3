"""A problem that `adsopt check` reports."""

from typing import Literal, NamedTuple, get_args

# A fault excludes something from a run, a warning may distort its bids, a note is routine.
Level = Literal["fault", "warning", "note"]
LEVELS: tuple[Level, ...] = get_args(Level)


class Finding(NamedTuple):
    level: Level
    topic: str
    hotel_id: str  # empty if it concerns the whole database
    metasearch: str  # empty if it concerns the whole hotel
    message: str  # what is wrong, and then how to fix it
