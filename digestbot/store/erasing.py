"""Deletes from the store: a list's cache, messages, and what is known of a person."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Column, Connection, ForeignKey, Table, delete, exists, func, select, update

from digestbot.model.reader import ReaderState
from digestbot.store.columns import Id, chunks, metadata, upsert
from digestbot.store.digests import editions, take_back
from digestbot.store.families import drop_parsed, families, family_keys, parsed, threads
from digestbot.store.lists import intakes, lists, set_indexed
from digestbot.store.messages import messages
from digestbot.store.models import models
from digestbot.store.outbox import drop_unused_bodies, outbox
from digestbot.store.readers import readers
from digestbot.store.schema import whole_schema
from digestbot.store.set_aside import set_aside

# With this, `verify` can tell a message that was erased from one that was lost.
erased = Table(
    "erased",
    metadata,
    Column("list_id", ForeignKey(lists.c.id), primary_key=True, autoincrement=False),
    Column("messages", Id, nullable=False),
)

_ADDRESS_COLUMNS = ("address", "sender", "recipient")


def drop_cache(db: Connection, list_id: int) -> None:
    own_families = select(families.c.id).where(families.c.list_id == list_id)
    own_messages = select(messages.c.number).where(messages.c.list_id == list_id)
    db.execute(delete(threads).where(threads.c.family.in_(own_families)))
    for table in (parsed, set_aside):
        db.execute(delete(table).where(table.c.number.in_(own_messages)))
    for table in (family_keys, families, models):
        db.execute(delete(table).where(table.c.list_id == list_id))
    set_indexed(db, list_id, 0)


def erase_messages(db: Connection, list_id: int, numbers: Collection[int]) -> None:
    """Their families' threads go with them, and are built again from what is left."""
    for some in chunks(numbers):
        theirs = db.scalars(select(parsed.c.family).where(parsed.c.number.in_(some)).distinct()).all()
        drop_parsed(db, some)
        db.execute(delete(threads).where(threads.c.family.in_(theirs)))
        emptied = select(families.c.id).where(
            families.c.id.in_(theirs), ~exists().where(parsed.c.family == families.c.id)
        )
        db.execute(delete(family_keys).where(family_keys.c.family.in_(emptied)))
        db.execute(delete(families).where(families.c.id.in_(db.scalars(emptied).all())))
        count = db.execute(delete(messages).where(messages.c.number.in_(some))).rowcount
        more = {"messages": erased.c.messages + count}
        tally = upsert(db, erased).values(list_id=list_id, messages=count)
        db.execute(tally.on_conflict_do_update(index_elements=["list_id"], set_=more))


def expired_messages(db: Connection, list_id: int, before: datetime, count: int) -> list[int]:
    """Old mail, except news that an active reader is still owed."""
    active = (readers.c.list_id == list_id, readers.c.state == ReaderState.ACTIVE)
    slowest = db.scalar(select(func.min(readers.c.position)).where(*active))
    first_joined = db.scalar(select(func.min(readers.c.since)).where(*active, readers.c.position.is_(None)))
    old = select(messages.c.number).where(messages.c.list_id == list_id, messages.c.arrived < before)
    news = old.where(~messages.c.context)
    if slowest is not None:
        news = news.where(messages.c.position <= slowest)
    if first_joined:
        news = news.where(messages.c.arrived < first_joined)
    return [*db.scalars(old.where(messages.c.context).limit(count)), *db.scalars(news.limit(count))]


def recall_digests(db: Connection, list_id: int) -> None:
    """Takes the list's digests out of the outbox. Their readers are due again, for the same news."""
    query = select(outbox.c.id, outbox.c.reader_id, outbox.c.edition_id, editions.c.start, readers.c.since)
    waiting = query.select_from(outbox.join(editions).join(readers, outbox.c.reader_id == readers.c.id))
    for row in db.execute(waiting.where(editions.c.list_id == list_id)).all():
        db.execute(delete(outbox).where(outbox.c.id == row.id))
        take_back(db, row.reader_id, row.edition_id)
        db.execute(
            update(readers).where(readers.c.id == row.reader_id).values(served=min(row.start, row.since))
        )
    drop_unused_bodies(db)


def erase_address(db: Connection, address: str) -> int:
    """Deletes each row that holds a person's address. Gives the number of lists that they read."""
    subscriptions = db.execute(delete(readers).where(readers.c.address == address)).rowcount
    for table in reversed(whole_schema().sorted_tables):
        for column in table.columns:
            if column.name in _ADDRESS_COLUMNS and table not in (lists, intakes):
                db.execute(delete(table).where(func.lower(column) == address))
    drop_unused_bodies(db)
    return subscriptions
