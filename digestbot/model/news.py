"""What a range of a list's positions holds."""

from collections.abc import Mapping
from dataclasses import dataclass

from digestbot.model.summary import Analysis
from digestbot.model.thread import Thread


@dataclass(frozen=True, slots=True)
class StoredThread:
    thread: Thread
    analysis: Analysis
    numbers: Mapping[str, int]  # for each post's id, the number of its stored message, which links name


@dataclass(frozen=True, slots=True)
class ThreadNews:
    stored: StoredThread
    new_ids: frozenset[str]  # never empty; the other posts came before the range


@dataclass(frozen=True, slots=True)
class News:
    threads: tuple[ThreadNews, ...]
    unreadable: int = 0  # messages in the range that were set aside
