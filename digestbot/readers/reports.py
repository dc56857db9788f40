"""The worker's job for mail at a return address: finds what the report itself says of the mail's fate."""

import re
from collections.abc import Iterator
from email import message_from_bytes
from email.message import Message

from flufl.bounce import all_failures

from digestbot.mail.fields import Fields
from digestbot.mail.headers import header
from digestbot.mail.text import to_text
from digestbot.model.bounce import Bounce, Verdict
from digestbot.readers.verdicts import judge

_BYTES_READ = 256 * 1024  # a report comes before the mail that it returns
_CHARACTERS_READ = 20_000
_COMPLAINT = re.compile(r"^feedback-type: *(?:abuse|fraud|virus|other|opt-out)", re.I | re.M)
_FROM_A_SERVER = re.compile(r"daemon|post_?master|mail delivery|administrator|<>")
_FAILED = re.compile(
    r"undeliver|deliver\w* .{0,30}fail|fail\w* (?:notice|deliver)|returned mail|not be deliver", re.I
)
_WARNING = re.compile(r"\bdelay|^warning\b", re.I)
_ACTION = re.compile(r"^action: *(\w+)", re.I | re.M)
# The returned digest may well discuss spam, or unknown users.
_RETURNED = re.compile(
    r"^[> ]*+(?:return-path|received|dkim-signature|x-digestbot|mime-version|list-id):"
    r"|^[-=| ]*+(?:this is a copy of|below this line is a copy|original (?:message|mail)"
    r"(?: follows| headers)?[-=:. ]*+$)",
    re.I | re.M,
)
_ITS_SUBJECT = re.compile(r"^[ \t]*+subject:.*+", re.I | re.M)
# Sendmail adds "User unknown" to any refusal of a recipient. The other server's own words stand above it.
_SENDMAILS_GUESS = re.compile(r"^(<<< .*+\n)550 5\.1\.1 \S++ User unknown$", re.M)


def read_report(raw: bytes) -> Bounce | None:
    """None for all that is no report of a failure, such as an out-of-office reply or a receipt."""
    # Some old servers end lines with a bare CR.
    raw = re.sub(rb"\r\n?", b"\n", raw[:_BYTES_READ])
    message, fields = message_from_bytes(raw), Fields(raw)
    subject = header(fields, "subject")
    text = "\n".join(_own_parts(message))[:_CHARACTERS_READ]
    if "feedback-report" in fields.token("content-type") or subject.startswith("complaint about message"):
        # Hotmail's reports have only that subject. Other kinds report failed authentication, or "not spam".
        return (
            Bounce(Verdict.COMPLAINT)
            if _COMPLAINT.search(text) or "feedback-type" not in text.lower()
            else None
        )
    actions = {action.lower() for action in _ACTION.findall(text)}
    if actions and actions <= {"delivered", "relayed", "expanded", "deliverable"}:
        return None
    reported = actions or _FROM_A_SERVER.search(fields.token("from")) or _FAILED.search(subject)
    if not reported and not any(all_failures(message)):
        return None
    return judge(text, delayed=actions == {"delayed"} or (not actions and bool(_WARNING.search(subject))))


def _own_parts(part: Message) -> Iterator[str]:
    kind, payload = part.get_content_type(), part.get_payload()
    if kind in ("message/rfc822", "message/global", "text/rfc822-headers", "message/global-headers"):
        return
    if isinstance(payload, list):
        children = [child for child in payload if isinstance(child, Message)]
        for child in children[:1] if kind == "multipart/alternative" else children:
            if part.get_content_maintype() == "message":
                yield "\n".join(f"{name}: {value}" for name, value in child.items())
            yield from _own_parts(child)
    elif part.get_content_maintype() in ("text", "multipart"):
        data = part.get_payload(decode=True)
        text = to_text(data if isinstance(data, bytes) else b"", part.get_content_charset() or "")
        yield _SENDMAILS_GUESS.sub(r"\1", _ITS_SUBJECT.sub("", _RETURNED.split(text, maxsplit=1)[0]))
