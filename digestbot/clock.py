"""The one place that reads the time. Whatever decides something is given the time as an argument."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
