"""Reads one line as a command, as people really type them."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from digestbot.config.schedule import EXAMPLES, parse_schedule
from digestbot.config.values import parse_timezone
from digestbot.model.command import ABOUT_A_THREAD, Command, Verb
from digestbot.model.reader import Format, Length
from digestbot.render.plain import one_line

_LONGEST_LINE = 200
_SYNONYMS = {
    Verb.SUBSCRIBE: "sub join suscribe subcribe abonnieren anmelden suscribir suscribirme alta",
    Verb.UNSUBSCRIBE: "unsub un-subscribe unsuscribe unsubcribe leave stop remove signoff "
    "abmelden abbestellen baja",
    Verb.HELP: "info commands hilfe ayuda",
    Verb.SETTINGS: "setting options preferences einstellungen ajustes preferencias",
    Verb.PAUSE: "pausa",
    Verb.RESUME: "unpause",
    Verb.SCHEDULE: "timezone",
}
_VERBS = {word: verb for verb in Verb for word in (verb.value, *_SYNONYMS.get(verb, "").split())}
_PERIODS = ("daily", "weekly", "monthly")
_CHOICES = {Verb.LENGTH: [one.value for one in Length], Verb.FORMAT: [one.value for one in Format]}
_ABOUT_WORDS = (Verb.WATCH, Verb.UNWATCH, *ABOUT_A_THREAD)
_MEMBERSHIP = (Verb.SUBSCRIBE, Verb.UNSUBSCRIBE)
_POLITE = frozenset({"please", "pls", "plz", "bitte", "thanks"})
_FILLER = _POLITE | {"me", "my", "to", "from", "for", "the", "this", "your", "mailing", "list", "digest"}
_FILLER |= {"digests", "all", "these", "emails", "mails", "now", "plain", "only"}
_PUNCTUATION = " =\"'`*_“”„‘’«».,;:!?¡¿<>()"
# Outlook and Gmail write a link's target after its text.
_LINK_TARGET = re.compile(r"<mailto:[^<>\s]*+>", re.I)


@dataclass(frozen=True, slots=True)
class Said:
    command: Command
    list_name: str | None = None  # in lower case: an address, or a name
    problem: str | None = None  # why the argument cannot be used, and the fix

    @property
    def may_be_prose(self) -> bool:
        """As "Watch out for that" and "Format strings are slow" are."""
        return self.problem is not None or self.command.verb in _ABOUT_WORDS


def parse_command(line: str, list_names: Collection[str] = (), sender: str = "") -> Said | None:
    """`list_names` holds each list's address and short name, in lower case."""
    words = one_line(_LINK_TARGET.sub("", line[:_LONGEST_LINE])).split()
    while words and _bare(words[0]) in (*_POLITE, "set", ""):
        del words[0]
    if words and _bare(words[0]) in _PERIODS:
        words.insert(0, Verb.SCHEDULE)
    if not words or not (verb := _VERBS.get(_bare(words[0]))):
        return None
    named = [word for word in words[1:] if "@" in word and _bare(word) in list_names]
    rest = [word for word in words[1:] if word not in named]
    list_name = _bare(named[0]) if named else None
    if verb in _ABOUT_WORDS:
        text = " ".join(rest).strip(_PUNCTUATION.replace("_", "").replace(".", "")).rstrip(".")
        return Said(Command(verb, text), list_name, None if text else "Say which thread or word you mean.")
    if verb is Verb.SCHEDULE:
        rest = [word.strip(_PUNCTUATION) for word in rest if _bare(word) not in _FILLER]
        try:
            return Said(Command(verb, _timing(rest)), list_name)
        except ValueError as problem:
            return Said(Command(verb, " ".join(rest)), list_name, str(problem))
    rest = [word for word in map(_bare, rest) if word in list_names or word not in (*_FILLER, sender, "")]
    if choices := _CHOICES.get(verb):
        choice = " ".join(rest) or ("text" if "plain" in map(_bare, words) else "")
        fix = None if choice in choices else f"Choose one of: {', '.join(choices)}."
        return Said(Command(verb, choice), list_name, fix)
    # LISTSERV and Sympa taught people to put their name after the list.
    if not rest or (verb in _MEMBERSHIP and list_name):
        return Said(Command(verb), list_name)
    if len(rest) == 1 and (rest[0] in list_names or (verb in _MEMBERSHIP and "@" in rest[0])):
        return Said(Command(verb), rest[0])
    outright = _bare(words[0]) in _MEMBERSHIP
    return Said(Command(verb), rest[0] if len(rest) == 1 else None) if outright else None


def _bare(word: str) -> str:
    return word.strip(_PUNCTUATION).lower()


def _timing(words: list[str]) -> str:
    """One of "default", "SCHEDULE", "in ZONE" and "SCHEDULE in ZONE"."""
    if not words:
        raise ValueError(EXAMPLES)
    if [word.lower() for word in words] == ["default"]:
        return "default"
    zone = ""
    start = next((index for index, word in enumerate(words) if "/" in word), None)
    if start is not None:
        words, zone = words[:start], parse_timezone(" ".join(words[start:]))
    elif words[-1].isalpha():
        with suppress(ValueError):
            return str(parse_schedule(" ".join(words)))
        with suppress(ValueError):
            words, zone = words[:-1], parse_timezone(words[-1])
    words = [word for word in words if word.lower() not in ("in", "timezone")]
    schedule = str(parse_schedule(" ".join(words))) if words or not zone else ""
    return f"{schedule} in {zone}".strip() if zone else schedule
