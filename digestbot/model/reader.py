"""A reader of one list, and what they have asked for."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class ReaderState(StrEnum):
    UNCONFIRMED = "unconfirmed"  # someone asked in this address's name
    WAITING = "waiting"  # confirmed, and the admin of a closed list has yet to admit them
    ACTIVE = "active"
    PAUSED = "paused"
    SUSPENDED = "suspended"  # by bounces or a complaint
    LEFT = "left"  # by their own wish
    REMOVED = "removed"  # by the admin or the roster


SUBSCRIBED = (ReaderState.ACTIVE, ReaderState.PAUSED, ReaderState.SUSPENDED)


class Length(StrEnum):
    SHORT = "short"
    NORMAL = "normal"
    LONG = "long"


class Format(StrEnum):
    HTML = "html"  # with a text part
    TEXT = "text"


@dataclass(frozen=True, slots=True)
class Reader:
    id: int
    list_id: int
    address: str
    state: ReaderState
    since: datetime  # when the state was last set
    served: datetime  # the next digest is due at the schedule's first time after this
    position: int | None = None  # the last one that a digest covered; None before the first
    schedule: str | None = None  # None for the list's, as with the time zone
    timezone: str | None = None
    length: Length = Length.NORMAL
    format: Format = Format.HTML
    by_roster: bool = False  # admitted as a member of the list, and not by the admin
    unvetted: bool = False  # joined while the list was public, so nobody has admitted them
    barred: bool = False  # removed by the admin, which the roster does not overrule


@dataclass(frozen=True, slots=True)
class Interests:
    """Threads merge and split, so a mute or a follow names a stored message by its number."""

    muted: frozenset[int] = frozenset()
    followed: frozenset[int] = frozenset()
    watched: frozenset[str] = frozenset()
