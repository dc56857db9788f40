"""Finds the sender's text among a message's MIME parts."""

import re
from email.message import Message

from mailparser import MailParser
from mailparser.exceptions import MailParserRecursionError
from mailparser.utils import mime_charset, mime_filename

from digestbot.config.limits import Limits
from digestbot.mail.fields import Fields
from digestbot.mail.flowed import unflow, without_armor
from digestbot.mail.html import html_to_text
from digestbot.mail.limits import past_limit
from digestbot.mail.text import printable, to_text

_CONTENT_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
_SEE_THE_HTML = re.compile(r"\bhtml\b", re.I)
_LONGEST_STAND_IN = 200


class _PartsOnly(MailParser):  # type: ignore[misc]
    """Builds the tree of parts, and spares the time for decoding each header and attachment."""

    def parse(self) -> "_PartsOnly":
        return self


def parts_of(raw: bytes, fields: Fields, limits: Limits) -> Message:
    head = b"".join(
        b"%s: %s\n" % (name.encode(), fields.get(name)) for name in _CONTENT_FIELDS if name in fields
    )
    try:
        message: Message = _PartsOnly.from_bytes(head + b"\n" + raw[fields.body_start :]).message
    except MailParserRecursionError:
        raise past_limit("mime_depth", "The message's MIME parts nest too deep", limits) from None
    return message


def body_of(message: Message, limits: Limits) -> str:
    return _text(message, limits).rstrip().lstrip("\n")


def _text(part: Message, limits: Limits) -> str:
    if part.get_content_maintype() == "message":  # someone else's words
        return ""
    if not part.is_multipart():
        return _leaf_text(part, limits)
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if part.get_content_subtype() == "alternative":
        return _best_alternative(children, limits)
    if part.get_content_subtype() in ("related", "signed", "report"):
        return next(filter(None, (_text(child, limits) for child in children)), "")
    # Apple Mail cuts a text at each picture. Mailman appends its footer as a text part, even to HTML.
    texts = (_text(child, limits) for index, child in enumerate(children) if not _is_attached(child, index))
    return "\n\n".join(text.strip("\n") for text in texts if text.strip())


def _is_attached(part: Message, index: int) -> bool:
    disposition = part.get_content_disposition()
    # Some mailers give the text itself a file name.
    return disposition == "attachment" or (index > 0 and bool(mime_filename(part)))


def _best_alternative(children: list[Message], limits: Limits) -> str:
    """Plain text has its quotes marked already. But some mailers leave it empty, or point to the HTML."""
    best = ""
    for child in sorted(children, key=lambda child: child.get_content_type() != "text/plain"):
        text = _text(child, limits)
        if text.strip() and (not best or not _SEE_THE_HTML.search(text)):
            best = text
        if best and not (len(best) < _LONGEST_STAND_IN and _SEE_THE_HTML.search(best)):
            break
    return best


def _leaf_text(part: Message, limits: Limits) -> str:
    kind = part.get_content_type()
    # Pipermail flattens a multipart and may leave its header.
    if not (
        kind.startswith("multipart/")
        or kind in ("text/plain", "text/html", "text/markdown", "text/enriched", "application/pgp")
    ):
        return ""
    if encoding := part.get("content-transfer-encoding"):
        part.replace_header("content-transfer-encoding", str(encoding).strip(' \t;"'))
    data = part.get_payload(decode=True)
    text = to_text(data if isinstance(data, bytes) else b"", mime_charset(part) or "")
    if kind == "text/html":
        return without_armor(printable(html_to_text(text, limits)))
    text = text.replace("\r\n", "\n")
    if kind == "text/enriched":
        text = re.sub(r"<param>[^<]*+</param>|<(<)|</?[\w-]++>", r"\1", text)
    if str(part.get_param("format", "")).lower() == "flowed":
        text = unflow(without_armor(text), str(part.get_param("delsp", "")).lower() == "yes")
    return without_armor(printable(text))
