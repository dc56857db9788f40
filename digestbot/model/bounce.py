"""What a report about a mail's fate says."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    DEAD = "dead"  # there is no such mailbox or domain
    COMPLAINT = "complaint"  # the reader marked it as spam
    BLOCKED = "blocked"  # refused as spam or by policy, which says nothing of the address
    FULL = "full"
    DELAYED = "delayed"
    OTHER = "other"  # a failure with some other cause, or with none given


@dataclass(frozen=True, slots=True)
class Bounce:
    verdict: Verdict
    reason: str = ""  # in the reporting server's words
