"""A header block as bytes, for those who cannot wait for a whole message to be parsed."""

import re

_FOLDS = rb"(?>\n[ \t]++\S.*+|\n[ \t]++\r?(?=\n[ \t]++\S))*+"
# A line of white space alone ends the block too: editors and web archives leave such lines.
_BLOCK = re.compile(rb"(?>[!-9;-~]++[ \t]*+:.*+%s(?:\n|\Z))*+" % _FOLDS)
_FIELD = re.compile(rb"^([!-9;-~]++)[ \t]*+:[ \t]*+(.*+(?>\n[ \t].*+)*+)", re.M)
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?>\r?\n)*+(?:>?From ++[^:\n].*+\n)?")
_BLANK_LINE = re.compile(rb"[ \t]*+\r?\n")
_BROKEN_FOLD = re.compile(
    rb"(?:(?!--)[ \t]*+\S.*+\n){1,5}?"
    rb"(?=(?i:\w++-[\w-]++|subject|from|to|cc|date|received|sender|references) *:)"
)
_MAIL_FIELDS = ("from", "date", "message-id", "subject", "received", "to", "references", "content-type")


class Fields:
    """The fields of the message or MIME part that begins at `start`."""

    def __init__(self, raw: bytes, start: int = 0) -> None:
        if start == 0:
            start = _end(_PREAMBLE, raw, 0)
        end = _end(_BLOCK, raw, start)
        # A mailer that folds a long field without indenting it has not ended the block.
        while end > start and (stray := _BROKEN_FOLD.match(raw, end)):
            end = _end(_BLOCK, raw, stray.end())
        self.size = end - start
        self.body_start = _end(_BLANK_LINE, raw, end)
        self._values: dict[bytes, list[bytes]] = {}
        for name, value in _FIELD.findall(raw, start, end):
            self._values.setdefault(name.lower(), []).append(value)

    def __contains__(self, name: str) -> bool:
        return name.encode() in self._values

    def all(self, name: str) -> list[bytes]:
        """Each value of the field, whose `name` is given in lower case."""
        return self._values.get(name.encode(), [])

    def get(self, name: str) -> bytes:
        """The first value, unfolded, or nothing."""
        values = self._values.get(name.encode())
        return values[0].replace(b"\r", b"").replace(b"\n", b"").strip() if values else b""

    def token(self, name: str) -> str:
        """The first value in lower case, for a field that only programs read."""
        return self.get(name).decode("latin-1").lower()

    def count_usual(self) -> int:
        """How many of mail's usual fields there are. Other text, too, may start with a word and a colon."""
        return sum(name in self for name in _MAIL_FIELDS)


def _end(pattern: re.Pattern[bytes], raw: bytes, start: int) -> int:
    match = pattern.match(raw, start)
    return match.end() if match else start
