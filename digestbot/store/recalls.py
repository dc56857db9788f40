"""Takes waiting mail back out of the outbox. The caller holds the outbox's lock."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, func, insert, select, update

from digestbot.store.columns import Id, metadata
from digestbot.store.digests import editions, take_back
from digestbot.store.lists import lists, update_list
from digestbot.store.outbox import bodies, drop_unused_bodies, outbox
from digestbot.store.readers import readers

# One row at most. A letter with a higher id has never been offered to the relay, whatever crashed.
offered = Table("offered", metadata, Column("letter", Id, primary_key=True, autoincrement=False))


@dataclass(frozen=True, slots=True)
class WaitingDigest:
    letter: int
    list_id: int
    reader_id: int | None  # None for the announcement list
    edition_id: int
    start: datetime


def mark_offered(db: Connection, letter: int) -> int:
    """Commit this before `letter` goes to the relay. Gives the id up to which the mark holds."""
    last = max(letter, db.scalar(select(func.max(outbox.c.id))) or 0)
    db.execute(delete(offered))
    db.execute(insert(offered).values(letter=last))
    return last


def outdated_digests(db: Connection, list_id: int, reader_ids: Collection[int | None]) -> list[WaitingDigest]:
    """Those that cannot have been delivered, and that lack mail which has arrived since."""
    unoffered = outbox.c.id > func.coalesce(select(offered.c.letter).scalar_subquery(), 0)
    behind = editions.c.upto < select(lists.c.position).where(lists.c.id == list_id).scalar_subquery()
    return [one for one in _waiting(db, list_id, unoffered, behind) if one.reader_id in reader_ids]


def recall(db: Connection, digests: Sequence[WaitingDigest]) -> None:
    """Their readers are due again, for the same news."""
    for one in digests:
        if not db.execute(delete(outbox).where(outbox.c.id == one.letter)).rowcount:
            continue  # its reader has just left
        take_back(db, one.reader_id, one.edition_id)
        if one.reader_id is None:
            update_list(db, one.list_id, announced_at=one.start)
        else:
            theirs = readers.c.id == one.reader_id
            since = db.execute(select(readers.c.since).where(theirs)).scalar_one()
            db.execute(update(readers).where(theirs).values(served=min(one.start, since)))
    drop_unused_bodies(db)


def recall_words_of(db: Connection, list_id: int) -> None:
    """Takes back all that may quote the list: its digests, and notices that hold a thread or a subject."""
    theirs = outbox.c.reader_id.in_(select(readers.c.id).where(readers.c.list_id == list_id))
    db.execute(
        delete(outbox).where(theirs, outbox.c.body_id.in_(select(bodies.c.id).where(bodies.c.quoting)))
    )
    recall(db, _waiting(db, list_id))


def _waiting(db: Connection, list_id: int, *conditions: ColumnElement[bool]) -> list[WaitingDigest]:
    query = select(outbox.c.id, editions.c.list_id, outbox.c.reader_id, editions.c.id, editions.c.start)
    query = query.select_from(outbox.join(editions)).where(editions.c.list_id == list_id, *conditions)
    return [WaitingDigest(*row) for row in db.execute(query)]
