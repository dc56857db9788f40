"""Brings a store to this release's format, and refuses one from a newer release."""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from digestbot.errors import DigestbotError
from digestbot.store.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")
FORMATS = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def stored_format(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    found: str | None = db.scalar(select(column("version_num")).select_from(table("alembic_version")))
    return found


def migrate(database: Database) -> None:
    with database.read() as db:
        found = stored_format(db)
    if found == FORMATS[-1]:
        return
    if found is not None and found not in FORMATS:
        raise DigestbotError(
            f"The store has format {found}, from a newer digestbot; this one reads up to {FORMATS[-1]}. "
            "Nothing was changed. Upgrade digestbot."
        )
    # Alembic takes a fifth of a second to load, and most runs do not need it.
    from alembic import command
    from alembic.config import Config

    with database.lock("migrate"):
        database.prepare()
        with database.write() as db:
            alembic = Config(attributes={"connection": db})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(alembic, "head")
