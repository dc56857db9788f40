"""How the bot is doing, as its store tells it."""

from dataclasses import dataclass
from datetime import datetime

from digestbot.model.reader import ReaderState
from digestbot.store.digests import last_edition
from digestbot.store.inbox import inbox_size
from digestbot.store.lists import progress
from digestbot.store.messages import last_arrival
from digestbot.store.outbox import Backlog, backlog
from digestbot.store.readers import count_readers
from digestbot.store.set_aside import SetAside, messages_set_aside
from digestbot.store.site import Site


@dataclass(frozen=True, slots=True)
class ListStatus:
    address: str
    public: bool
    received: int
    not_indexed: int
    set_aside: list[SetAside]
    last_post: datetime | None
    readers: dict[ReaderState, int]
    last_digest: datetime | None
    next_digest: datetime


@dataclass(frozen=True, slots=True)
class Status:
    lists: list[ListStatus]
    inbox: int
    outbox: Backlog


def status_of(site: Site, now: datetime) -> Status:
    with site.database.read() as db:
        lists = []
        for one in site.lists.values():
            settings, reached, edition = one.settings, progress(db, one.id), last_edition(db, one.id)
            lists.append(
                ListStatus(
                    settings.address,
                    settings.public,
                    reached.position,
                    reached.position - reached.indexed,
                    messages_set_aside(db, one.id),
                    last_arrival(db, one.id),
                    count_readers(db, one.id),
                    edition.end if edition else None,
                    settings.schedule.following(now, settings.zone).astimezone(settings.zone),
                )
            )
        return Status(lists, inbox_size(db), backlog(db))
