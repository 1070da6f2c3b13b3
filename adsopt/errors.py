"""Failures that a user can mend. Each message names the thing, the numbers and the next step."""


class AdsoptError(Exception):
    """The command failed and wrote no result."""

    exit_code = 1


class UsageError(AdsoptError):
    """The options or the settings are wrong."""

    exit_code = 2
