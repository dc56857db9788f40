"""The list managers that digestbot can join by mail."""

from enum import StrEnum


class Software(StrEnum):
    MAILMAN = "mailman"
    MLMMJ = "mlmmj"
    SYMPA = "sympa"
    LISTSERV = "listserv"
    GOOGLE_GROUPS = "google-groups"
    GROUPS_IO = "groups.io"
