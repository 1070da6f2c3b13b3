"""Failures that a user can mend. Each message names the thing, the numbers and the next step."""

import traceback
from pathlib import Path


class AdsoptError(Exception):
    """The command failed and wrote no result."""

    exit_code = 1


class UsageError(AdsoptError):
    """The options or the settings are wrong."""

    exit_code = 2


def describe_bug(error: BaseException) -> str:
    """The message for an exception that adsopt did not expect, which no user can mend."""
    where = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Unexpected {type(error).__name__} at {Path(where.filename).name}:{where.lineno}: "
        f"{error}. This is a bug in adsopt; report it with what --verbose prints."
    )
