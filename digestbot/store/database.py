"""Connections, transactions and named locks, on SQLite or PostgreSQL."""

import fcntl
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select
from sqlalchemy.exc import SQLAlchemyError

StoreError = SQLAlchemyError

SQLITE_FILE = "digestbot.sqlite3"


def describe(error: Exception) -> str:
    """The database's own words, without the statement."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


class Database:
    def __init__(self, data_dir: Path, url: str | None = None) -> None:
        self._data_dir = data_dir
        self._writing = threading.Lock()
        self.is_sqlite = url is None
        # Errors are logged, and parameters hold people's mail.
        options = {"hide_parameters": True, "max_overflow": -1}
        if url:
            location = make_url(url).set(drivername="postgresql+psycopg")
            self.engine = create_engine(location, pool_pre_ping=True, **options)
        else:
            path = data_dir / SQLITE_FILE
            if not path.exists():
                path.touch(mode=0o600)
            location = URL.create("sqlite", database=str(path))
            self.engine = create_engine(location, connect_args={"timeout": 60}, **options)
            event.listen(self.engine, "connect", _prepare_sqlite)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the store."""
        with self.engine.connect() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN")
            else:
                db.execution_options(isolation_level="REPEATABLE READ")
            yield db

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """A transaction. If not `durable`, it survives a crash of the process but not of the machine."""
        if self.is_sqlite:
            # Threads queue here, since SQLite's own wait for its lock sleeps and polls.
            with self._writing, self.engine.begin() as db:
                db.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                db.exec_driver_sql("BEGIN IMMEDIATE")
                yield db
        else:
            with self.engine.begin() as db:
                yield db

    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Excludes other threads and processes, and ends with its process. Gives whether it was had."""
        return self._file_lock(name, wait) if self.is_sqlite else self._advisory_lock(name, wait)

    @contextmanager
    def _file_lock(self, name: str, wait: bool) -> Iterator[bool]:
        folder = self._data_dir / "locks"
        folder.mkdir(mode=0o700, exist_ok=True)
        descriptor = os.open(folder / name, os.O_CREAT | os.O_RDONLY, 0o600)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                held = True
            except BlockingIOError:
                held = False
            yield held
        finally:
            os.close(descriptor)

    @contextmanager
    def _advisory_lock(self, name: str, wait: bool) -> Iterator[bool]:
        take = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
        with self.engine.begin() as db:
            yield db.scalar(select(take(zlib.crc32(name.encode())))) is not False


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `read` and `write` begin the transactions
    connection.execute("PRAGMA foreign_keys = ON")
