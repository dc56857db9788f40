"""The Mailman 3 plugin: an archiver that writes each post to a spool, where digestbot picks it up.

It runs in Mailman's process, so it imports only the standard library and Mailman, and talks to no server.
"""

from __future__ import annotations

import os
import secrets
import stat
import time
from email.message import Message
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

SUFFIX = ".eml"


class Label(NamedTuple):
    """What a spooled file's name says. The file itself holds the post and nothing else."""

    archive_policy: str  # Mailman's: "public" or "private"
    list_address: str

    def file_name(self) -> str:
        """Names sort by time."""
        unique = f"{time.time_ns():020d}-{secrets.token_hex(4)}"
        return f"{unique}.{self.archive_policy}.{quote(self.list_address, safe='@')}{SUFFIX}"


def label_of(file_name: str) -> Label | None:
    """None for a file that is still being written, or is not the plugin's."""
    parts = file_name.removesuffix(SUFFIX).split(".", 2)
    if not file_name.endswith(SUFFIX) or len(parts) < 3 or parts[1] not in ("public", "private"):
        return None
    return Label(parts[1], unquote(parts[2]))


def write_post(spool: Path, label: Label, raw: bytes) -> None:
    """The post is on disk, whole and under its final name, before this returns."""
    spool.mkdir(mode=0o770, parents=True, exist_ok=True)
    name = label.file_name()
    draft = spool / f"{name}.part"
    try:
        with draft.open("xb") as file:
            # Where the folder keeps strangers out, the two users need no group in common.
            os.fchmod(file.fileno(), 0o640 if spool.stat().st_mode & stat.S_IXOTH else 0o644)
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(spool / name)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(spool, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class Archiver:
    """Mailman makes one while it delivers each post, so a wrong setting must not show before archiving."""

    name = "digestbot"

    def list_url(self, mlist: Any) -> None:
        return None

    def permalink(self, mlist: Any, message: Message) -> None:
        return None

    def archive_message(self, mlist: Any, message: Message) -> None:
        from mailman.config import config
        from mailman.config.config import external_configuration

        settings = external_configuration(config.archiver.digestbot.configuration)
        named = settings.get("general", "lists", raw=True).replace(",", " ").lower().split()
        address = mlist.posting_address.lower()
        # Mailman switches an archiver on for every list, private ones too.
        if address in named:
            policy = "public" if mlist.archive_policy.name == "public" else "private"
            spool = Path(settings.get("general", "spool", raw=True))
            write_post(spool, Label(policy, address), message.as_bytes())
