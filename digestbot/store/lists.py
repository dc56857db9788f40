"""The lists: how far each has come, and every intake address that it has had."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, select, update

from digestbot.store.columns import Id, metadata, upsert

lists = Table(
    "lists",
    metadata,
    Column("id", Id, primary_key=True),
    Column("address", Text, nullable=False, unique=True),
    Column("position", Id, nullable=False, default=0),  # of the last message stored
    Column("indexed", Id, nullable=False, default=0),  # every message up to here is parsed or set aside
)

# Old mail still holds an address that was replaced, and readers must not see that either.
intakes = Table(
    "intakes",
    metadata,
    Column("list_id", ForeignKey(lists.c.id), primary_key=True),
    Column("address", Text, primary_key=True),
)


@dataclass(frozen=True, slots=True)
class Progress:
    position: int
    indexed: int


def list_ids(db: Connection) -> dict[str, int]:
    return {row.address: row.id for row in db.execute(select(lists.c.address, lists.c.id))}


def intake_addresses(db: Connection) -> set[tuple[int, str]]:
    return {(row.list_id, row.address) for row in db.execute(select(intakes))}


def add_lists(db: Connection, addresses: Iterable[str]) -> None:
    db.execute(upsert(db, lists).on_conflict_do_nothing(), [{"address": address} for address in addresses])


def add_intakes(db: Connection, pairs: Iterable[tuple[int, str]]) -> None:
    rows = [{"list_id": list_id, "address": address} for list_id, address in pairs]
    db.execute(upsert(db, intakes).on_conflict_do_nothing(), rows)


def progress(db: Connection, list_id: int) -> Progress:
    return Progress(*db.execute(select(lists.c.position, lists.c.indexed).where(lists.c.id == list_id)).one())


def lists_behind(db: Connection) -> set[int]:
    """The lists with mail that is not yet indexed."""
    return set(db.scalars(select(lists.c.id).where(lists.c.indexed < lists.c.position)))


def set_indexed(db: Connection, list_id: int, position: int) -> None:
    db.execute(update(lists).where(lists.c.id == list_id).values(indexed=position))
