"""The first format of the store."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "allowances",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("used", sa.Integer(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_allowances"),
    )
    op.create_index("ix_allowances_until", "allowances", ["until"])
    op.create_table(
        "bodies",
        sa.Column("id", ID, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("quoting", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_bodies"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "inbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("arrived", sa.DateTime(), nullable=False),
        sa.Column("retry", sa.DateTime(), nullable=True),
        sa.Column("raw", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_inbox"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lists",
        sa.Column("id", ID, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("position", ID, nullable=False),
        sa.Column("indexed", ID, nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("silence_told", ID, nullable=True),
        sa.Column("announced", ID, nullable=True),
        sa.Column("announced_at", sa.DateTime(), nullable=True),
        sa.Column("joining", sa.Text(), nullable=True),
        sa.Column("joining_since", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_lists"),
        sa.UniqueConstraint("address", name="uq_lists_address"),
    )
    op.create_table(
        "offered",
        sa.Column("letter", ID, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("letter", name="pk_offered"),
    )
    op.create_table(
        "secrets",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_secrets"),
    )
    op.create_table(
        "seen",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", "mark", name="pk_seen"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sources",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("first_read", sa.DateTime(), nullable=True),
        sa.Column("last_read", sa.DateTime(), nullable=True),
        sa.Column("cursor", sa.Text(), nullable=True),
        sa.Column("trouble", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name", name="pk_sources"),
    )
    op.create_table(
        "threads",
        sa.Column("id", ID, nullable=False),
        sa.Column("family", ID, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_threads"),
    )
    op.create_index("ix_threads_family", "threads", ["family"])
    op.create_table(
        "editions",
        sa.Column("id", ID, nullable=False),
        sa.Column("list_id", ID, nullable=False),
        sa.Column("after", ID, nullable=False),
        sa.Column("upto", ID, nullable=False),
        sa.Column("start", sa.DateTime(), nullable=False),
        sa.Column("end", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_editions_list_id"),
        sa.PrimaryKeyConstraint("id", name="pk_editions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_editions_list_id_id", "editions", ["list_id", "id"])
    op.create_table(
        "erased",
        sa.Column("list_id", ID, autoincrement=False, nullable=False),
        sa.Column("messages", ID, nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_erased_list_id"),
        sa.PrimaryKeyConstraint("list_id", name="pk_erased"),
    )
    op.create_table(
        "families",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("list_id", ID, nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("habits", sa.Text(), nullable=True),
        sa.Column("settings", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_families_list_id"),
        sa.PrimaryKeyConstraint("id", name="pk_families"),
    )
    op.create_index("ix_families_waiting_list_id", "families", ["waiting", "list_id"])
    op.create_table(
        "family_keys",
        sa.Column("list_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("family", ID, nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_family_keys_list_id"),
        sa.PrimaryKeyConstraint("list_id", "key", name="pk_family_keys"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_family_keys_family", "family_keys", ["family"])
    op.create_table(
        "forgotten",
        sa.Column("list_id", ID, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("keys", sa.Text(), nullable=False),
        sa.Column("traces", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_forgotten_list_id"),
        sa.PrimaryKeyConstraint("list_id", "fingerprint", name="pk_forgotten"),
    )
    op.create_table(
        "intakes",
        sa.Column("list_id", ID, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_intakes_list_id"),
        sa.PrimaryKeyConstraint("list_id", "address", name="pk_intakes"),
    )
    op.create_table(
        "members",
        sa.Column("list_id", ID, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_members_list_id"),
        sa.PrimaryKeyConstraint("list_id", "address", name="pk_members"),
    )
    op.create_table(
        "messages",
        sa.Column("number", ID, nullable=False),
        sa.Column("list_id", ID, nullable=False),
        sa.Column("position", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("arrived", sa.DateTime(), nullable=False),
        sa.Column("context", sa.Boolean(), nullable=False),
        sa.Column("raw", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_messages_list_id"),
        sa.PrimaryKeyConstraint("number", name="pk_messages"),
        sa.UniqueConstraint("list_id", "key", name="uq_messages_list_id_key"),
        sa.UniqueConstraint("list_id", "position", name="uq_messages_list_id_position"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_messages_list_id_context_arrived_position",
        "messages",
        ["list_id", "context", "arrived", "position"],
    )
    op.create_index(
        "ix_messages_list_id_context_position_arrived",
        "messages",
        ["list_id", "context", "position", "arrived"],
    )
    op.create_table(
        "models",
        sa.Column("list_id", ID, autoincrement=False, nullable=False),
        sa.Column("position", ID, nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("habits", sa.LargeBinary(), nullable=False),
        sa.Column("corpus", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_models_list_id"),
        sa.PrimaryKeyConstraint("list_id", name="pk_models"),
    )
    op.create_table(
        "readers",
        sa.Column("id", ID, nullable=False),
        sa.Column("list_id", ID, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("served", sa.DateTime(), nullable=False),
        sa.Column("position", ID, nullable=True),
        sa.Column("schedule", sa.Text(), nullable=True),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("length", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("by_roster", sa.Boolean(), nullable=False),
        sa.Column("unvetted", sa.Boolean(), nullable=False),
        sa.Column("barred", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["lists.id"], name="fk_readers_list_id"),
        sa.PrimaryKeyConstraint("id", name="pk_readers"),
        sa.UniqueConstraint("address", "list_id", name="uq_readers_address_list_id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_readers_list_id_state_schedule_timezone_served",
        "readers",
        ["list_id", "state", "schedule", "timezone", "served"],
    )
    op.create_index("ix_readers_list_id_unvetted_state", "readers", ["list_id", "unvetted", "state"])
    op.create_table(
        "bounces",
        sa.Column("reader_id", ID, nullable=False),
        sa.Column("edition_id", ID, nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reader_id"], ["readers.id"], name="fk_bounces_reader_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reader_id", "edition_id", "verdict", name="pk_bounces"),
    )
    op.create_table(
        "digests",
        sa.Column("reader_id", ID, nullable=False),
        sa.Column("edition_id", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["edition_id"], ["editions.id"], name="fk_digests_edition_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["reader_id"], ["readers.id"], name="fk_digests_reader_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reader_id", "edition_id", name="pk_digests"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_digests_edition_id", "digests", ["edition_id"])
    op.create_table(
        "marks",
        sa.Column("reader_id", ID, nullable=False),
        sa.Column("number", ID, nullable=False),
        sa.Column("muted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["reader_id"], ["readers.id"], name="fk_marks_reader_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("reader_id", "number", name="pk_marks"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("reader_id", ID, nullable=True),
        sa.Column("edition_id", ID, nullable=True),
        sa.Column("body_id", ID, nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("due", sa.DateTime(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("head", sa.LargeBinary(), nullable=False),
        sa.Column("tokens", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["body_id"], ["bodies.id"], name="fk_outbox_body_id"),
        sa.ForeignKeyConstraint(
            ["edition_id"], ["editions.id"], name="fk_outbox_edition_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["reader_id"], ["readers.id"], name="fk_outbox_reader_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_body_id", "outbox", ["body_id"])
    op.create_index("ix_outbox_edition_id", "outbox", ["edition_id"])
    op.create_index("ix_outbox_reader_id", "outbox", ["reader_id"])
    op.create_table(
        "parsed",
        sa.Column("number", ID, autoincrement=False, nullable=False),
        sa.Column("family", ID, nullable=False),
        sa.Column("mail", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["number"], ["messages.number"], name="fk_parsed_number", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("number", name="pk_parsed"),
    )
    op.create_index("ix_parsed_family", "parsed", ["family"])
    op.create_table(
        "refusals",
        sa.Column("id", ID, nullable=False),
        sa.Column("reader_id", ID, nullable=True),
        sa.Column("edition_id", ID, nullable=True),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reader_id"], ["readers.id"], name="fk_refusals_reader_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_refusals"),
    )
    op.create_table(
        "requests",
        sa.Column("id", ID, nullable=False),
        sa.Column("reader_id", ID, nullable=False),
        sa.Column("verb", sa.Text(), nullable=False),
        sa.Column("argument", sa.Text(), nullable=False),
        sa.Column("made", sa.DateTime(), nullable=False),
        sa.Column("errand", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reader_id"], ["readers.id"], name="fk_requests_reader_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_requests"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_requests_errand", "requests", ["errand"])
    op.create_index("ix_requests_reader_id", "requests", ["reader_id"])
    op.create_table(
        "set_aside",
        sa.Column("number", ID, autoincrement=False, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["number"], ["messages.number"], name="fk_set_aside_number", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("number", name="pk_set_aside"),
    )
    op.create_table(
        "watches",
        sa.Column("reader_id", ID, nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reader_id"], ["readers.id"], name="fk_watches_reader_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reader_id", "word", name="pk_watches"),
    )
