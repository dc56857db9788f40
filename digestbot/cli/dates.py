"""Dates in arguments, as people type them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import click

_DAYS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_INSTANT = timedelta(microseconds=1)


def date_range(text: str) -> tuple[datetime, datetime]:
    """The first and the last moment of a day, or one moment twice. Without a zone it is UTC."""
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-/.,]", " ", text).split())
    for form in _DAYS:
        with suppress(ValueError):
            day = datetime.strptime(words, form).replace(tzinfo=UTC)
            return day, day + (timedelta(days=1) - _INSTANT)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return moment, moment
    unclear = re.fullmatch(r"\d\d? \d\d? \d+", words)
    cause = "does not say which number is the month" if unclear else "is not a date"
    raise click.BadParameter(f'"{text}" {cause}. Write it as 2026-03-31.')
