"""A message as it was parsed, before anything is known of its thread."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Kind(StrEnum):
    POST = "post"
    PATCH = "patch"
    COMMIT = "commit"  # written by a version control system, a bug tracker or CI
    AUTO_REPLY = "auto-reply"
    NO_ARCHIVE = "no-archive"

    @property
    def hidden(self) -> bool:
        """Whether such mail is kept out of every digest and page."""
        return self in (Kind.AUTO_REPLY, Kind.NO_ARCHIVE)


@dataclass(frozen=True, slots=True)
class Mail:
    key: str  # `content_key` of the raw bytes: two copies of one message have two keys and one id
    id: str  # the Message-ID without <>, or a hash of the content
    references: tuple[str, ...]  # the ancestors that it names, oldest first
    subject: str
    author: str  # a name to show, never a whole address
    address: str  # lower case; empty where the list hides it
    date: datetime  # always with a time zone
    body: str  # plain text, with quotes marked by ">"
    kind: Kind = Kind.POST
    archive_url: str = ""  # an http(s) address from Archived-At
