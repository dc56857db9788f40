"""The threads that readers mute and follow, and the words that they watch."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Boolean, Column, Connection, ForeignKey, Table, Text, select

from digestbot.model.reader import Interests
from digestbot.store.columns import Id, chunks, metadata
from digestbot.store.readers import readers

marks = Table(
    "marks",
    metadata,
    Column("reader_id", ForeignKey(readers.c.id, ondelete="CASCADE"), primary_key=True),
    Column("number", Id, primary_key=True),  # of a message in the thread
    Column("muted", Boolean, nullable=False),  # or else followed
)

watches = Table(
    "watches",
    metadata,
    Column("reader_id", ForeignKey(readers.c.id, ondelete="CASCADE"), primary_key=True),
    Column("word", Text, primary_key=True),
)


def interests_of(db: Connection, reader_ids: Collection[int]) -> defaultdict[int, Interests]:
    muted, followed, watched = defaultdict(set), defaultdict(set), defaultdict(set)
    for some in chunks(reader_ids):
        for row in db.execute(select(marks).where(marks.c.reader_id.in_(some))):
            if row.muted:
                muted[row.reader_id].add(row.number)
            else:
                followed[row.reader_id].add(row.number)
        for row in db.execute(select(watches).where(watches.c.reader_id.in_(some))):
            watched[row.reader_id].add(row.word)
    found = {
        id_: Interests(frozenset(muted[id_]), frozenset(followed[id_]), frozenset(watched[id_]))
        for id_ in {*muted, *followed, *watched}
    }
    return defaultdict(Interests, found)
