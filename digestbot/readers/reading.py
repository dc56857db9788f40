"""The worker's job for mail to the bot: who sent it, whether a program did, and what it asks for."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from digestbot.config.limits import Limits
from digestbot.mail.courtesies import is_greeting
from digestbot.mail.fields import Fields
from digestbot.mail.headers import header, mailbox
from digestbot.mail.parse import parse
from digestbot.mail.subjects import bare_subject, has_reply_prefix
from digestbot.model.mail import Kind
from digestbot.readers.commands import Said, parse_command
from digestbot.render.headers import OWN_MAIL_HEADER
from digestbot.tokens import TOKEN

_MOST_COMMANDS = 20
_LINES_READ = 2000
_CHARACTERS_KEPT = 20_000
_OF_PROGRAMS = (
    OWN_MAIL_HEADER.lower(), "list-id", "list-post", "list-unsubscribe", "mailing-list", "x-mailing-list",
    "x-autoreply", "x-autorespond", "x-autoresponder", "x-failed-recipients", "x-loop",
)  # fmt: skip
_PROGRAM = re.compile(
    r"(?:mailer-daemon|(?:do[-_.]?)?not?[-_.]?reply|listserv|majordomo|sympa|owner-[^@+]*"
    r"|[^@+]*-(?:request|bounces?|confirm))[+@]"
)
# Wider than the index's test, since a missed notice would confirm something, and a person can write again.
_AWAY = re.compile(
    r"out of (?:the )?office|auto(?:matic|mated)?[ -]?(?:reply|response|antwort)"
    r"|(?:on|annual|parental|maternity) leave|on (?:vacation|holiday)|i(?: a|')m (?:currently )?away"
    r"|abwesen|nicht im büro|im urlaub"
    r"|automatische|fuera de (?:la )?oficina|de vacaciones|respuesta automática|\babsente?\b",
    re.I,
)
_SUBJECT_TOKEN = re.compile(rf"\[?\b({TOKEN.pattern})\b\]?", TOKEN.flags)
_YES = re.compile(r"(?:approved?|admit|accept|yes|ok(?:ay)?)(?:,? (?:please|thanks))?[.! ]*$", re.I)
# "No more of these, please" is no objection to leaving.
_NO = re.compile(
    r"(?:no|nein|reject|decline|deny|cancel)(?:[,.!]| thank|$)|(?:that was |this was )?not me\b"
    r"|i did(?: not|n.t)|i never|(?:please )?(?:do not|don.t) (?:subscribe|confirm|admit|approve)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Reading:
    address: str  # of From
    subject: str
    text: str
    reply_to: str
    references: tuple[str, ...]
    is_reply: bool
    automatic: bool  # RFC 3834 forbids an answer
    token: str | None  # from the subject; one in the text may be quoted, and never acts
    in_subject: Said | None
    in_text: tuple[Said, ...]  # the commands at the top
    only_commands: bool  # nothing else stands in the text's first paragraph
    consent: bool | None  # whether it opens with a yes or a no


def read_mail(raw: bytes, sender: str, limits: Limits, list_names: Collection[str]) -> Reading:
    """`sender` is the envelope's."""
    fields, mail = Fields(raw), parse(raw, limits)
    address, whole_subject = mailbox(fields, "from")[1], header(fields, "subject")
    subject = bare_subject(_SUBJECT_TOKEN.sub("", whole_subject)).strip()
    lines = _written_lines(mail.body)
    written = [line for line in lines if line][:_MOST_COMMANDS]
    parsed = (parse_command(line, list_names, address) for line in written)
    in_text = tuple(said for said in takewhile(bool, parsed) if said)
    in_subject = parse_command(subject, list_names, address)
    opening = written[0] if written else ""
    away = (
        not in_text and not in_subject and _AWAY.search(" ".join([subject.partition(":")[0], *written[:3]]))
    )
    return Reading(
        address=address,
        subject=whole_subject,
        text=mail.body[:_CHARACTERS_KEPT],
        reply_to=mailbox(fields, "reply-to")[1],
        references=mail.references,
        is_reply=has_reply_prefix(whole_subject),
        automatic=bool(away) or mail.kind is Kind.AUTO_REPLY or _is_automatic(fields, sender, address),
        token=next(reversed(_SUBJECT_TOKEN.findall(whole_subject)), None),
        in_subject=in_subject,
        in_text=in_text,
        only_commands=len(list(takewhile(bool, lines))) <= len(in_text),
        consent=False if _NO.match(opening) else True if _YES.match(opening) or _YES.match(subject) else None,
    )


def is_own_mail(raw: bytes) -> bool:
    return OWN_MAIL_HEADER.lower() in Fields(raw)


def _is_automatic(fields: Fields, sender: str, address: str) -> bool:
    return (
        not sender
        or not re.match(r"no\b|$", fields.token("auto-submitted"))
        or fields.token("precedence") in ("bulk", "list", "junk", "auto_reply")
        or fields.token("x-auto-response-suppress") == "all"
        or fields.token("content-type").startswith("multipart/report")
        or any(name in fields for name in _OF_PROGRAMS)
        or any(_PROGRAM.match(one) for one in (sender.lower(), address))
    )


def _written_lines(body: str) -> list[str]:
    """What stands above the signature, without a greeting, quotes, or the line that introduces them."""
    kept: list[str] = []
    for line in map(str.strip, body.split("\n", _LINES_READ)[:_LINES_READ]):
        if line == "--":
            break
        if line.startswith(">"):
            while kept and (not kept[-1] or kept[-1].endswith(":")):
                kept.pop()
            line = ""
        if kept or (line and (parse_command(line) or not is_greeting(line[:200]))):
            kept.append(line)
    return kept
