"""Encodes a mail's body once, with gaps for the tokens that differ from reader to reader."""

import binascii
import re
import secrets
from dataclasses import dataclass

from digestbot.model.letter import GAP
from digestbot.tokens import TOKEN_LENGTH, Action

# Our own headers, a DKIM signature, and what the servers on the way add.
HEADER_ALLOWANCE = 3000

# This never leaves the process, so no post can hold a stand-in and have a reader's token put in its place.
_MARK = secrets.token_hex((TOKEN_LENGTH - 14) // 2)
_STAND_IN = re.compile(rf"{_MARK}(\d\d)(\d{{12}})")

# Quoted-printable cannot hold "=_", so no text can end a part early.
_BOUNDARY = "=_digestbot"


def stand_in(action: Action, target: int) -> str:
    """Takes a token's place while a mail is rendered for many readers."""
    return f"{_MARK}{action:02d}{target:012d}"


@dataclass(frozen=True, slots=True)
class Body:
    data: bytes  # the content headers and the content, with GAP where a token goes
    gaps: tuple[tuple[Action, int], ...]


def encode_body(text: str, html: str | None = None) -> Body:
    gaps = tuple(
        (Action(int(action)), int(target)) for action, target in _STAND_IN.findall(text + (html or ""))
    )
    if html is None:
        return Body(_part("plain", text), gaps)
    head = f'Content-Type: multipart/alternative; boundary="{_BOUNDARY}"\r\n'.encode()
    line = f"\r\n--{_BOUNDARY}".encode()
    parts = (head, line, b"\r\n", _part("plain", text), line, b"\r\n", _part("html", html), line, b"--\r\n")
    return Body(b"".join(parts), gaps)


def encoded_size(text: str, html: str | None = None) -> int:
    """The weight of the whole mail in a reader's mailbox."""
    body = encode_body(text, html)
    return HEADER_ALLOWANCE + len(body.data) + len(body.gaps) * (TOKEN_LENGTH - len(GAP))


def _part(subtype: str, content: str) -> bytes:
    head = (
        f"Content-Type: text/{subtype}; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    )
    pieces = _STAND_IN.split(content.replace("\r", "").rstrip("\n") + "\n")[::3]
    # The "x" keeps room on a piece's last line for the soft line break that follows it.
    encoded = (binascii.b2a_qp(piece.encode(errors="replace") + b"x")[:-1] for piece in pieces)
    return head.encode() + (b"=\n" + GAP + b"=\n").join(encoded).replace(b"\n", b"\r\n")
