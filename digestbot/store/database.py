"""What the rest of the store needs of a database: transactions and named locks."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from digestbot.store.postgresql import PostgresqlDatabase
from digestbot.store.sqlite import SqliteDatabase

StoreError = SQLAlchemyError

SQLITE_FILE = "digestbot.sqlite3"


class Database(Protocol):
    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view of the store."""

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """A transaction. If not `durable`, it survives a crash of the process but not of the machine."""

    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Excludes other threads and processes, and ends with its process. Gives whether it was had."""

    def is_shared(self) -> bool:
        """Whether another process has the store open."""

    def prepare(self) -> None:
        """Sets up what no migration can, before the first."""

    def scrub(self) -> None:
        """Rewrites the files, so that they hold nothing that was deleted."""

    def damage(self) -> list[str]:
        """What the database itself finds wrong."""

    def continue_ids(self, db: Connection, table: str, key: str, after: int) -> None:
        """Makes the ids that `table` gives to new rows start above `after`."""

    def close(self) -> None: ...


def open_database(data_dir: Path, url: str | None = None) -> Database:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if data_dir.stat().st_mode & 0o077:
        data_dir.chmod(0o700)
    return PostgresqlDatabase(url) if url else SqliteDatabase(data_dir / SQLITE_FILE)


def describe(error: Exception) -> str:
    """The database's own words, without the statement."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
