"""What a reader can ask for."""

from dataclasses import dataclass
from enum import StrEnum


class Verb(StrEnum):
    SUBSCRIBE = "subscribe"
    UNSUBSCRIBE = "unsubscribe"
    HELP = "help"
    SETTINGS = "settings"
    PAUSE = "pause"
    RESUME = "resume"
    NOW = "now"
    SCHEDULE = "schedule"
    LENGTH = "length"
    FORMAT = "format"
    WATCH = "watch"
    UNWATCH = "unwatch"
    MUTE = "mute"
    UNMUTE = "unmute"
    FOLLOW = "follow"
    UNFOLLOW = "unfollow"
    THREAD = "thread"


ABOUT_A_THREAD = (Verb.MUTE, Verb.UNMUTE, Verb.FOLLOW, Verb.UNFOLLOW, Verb.THREAD)


@dataclass(frozen=True, slots=True)
class Command:
    verb: Verb
    argument: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.argument}".strip()
