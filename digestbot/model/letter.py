"""A mail on its way out."""

from dataclasses import dataclass
from itertools import chain

GAP = b"\0"


@dataclass(frozen=True, slots=True)
class Letter:
    sender: str  # the return path; empty for mail that must cause no bounce
    recipient: str
    head: bytes  # the headers that differ from letter to letter
    body: bytes  # shared by all who get the same digest, with GAP where each has their own token
    tokens: tuple[str, ...] = ()
    reader_id: int | None = None
    edition_id: int | None = None  # set for a digest

    def as_bytes(self) -> bytes:
        fills = [*(token.encode() for token in self.tokens), b""]
        return self.head + b"".join(chain.from_iterable(zip(self.body.split(GAP), fills, strict=True)))
