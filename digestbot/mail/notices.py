"""What archives, gateways and PGP wrote into a body."""

import re

from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign

# Pipermail translates its divider, and often loses the accents of the translation.
_NEXT_PART = re.compile(
    r"\s*-{8,} ?(?:next part|pr\S{1,3}xima parte|n\S{1,3}chster Teil|section suivante|parte successiva"
    r"|volgend deel|partie suivante|\S+ \S+ \S+ \S+|\S+ \S+) ?-{8,}\s*$",
    re.I,
)
_SCRUBBED = re.compile(
    r"\s*(?:An? [\w -]{4,60} was scrubbed|Se ha borrado un |Ein Dateianhang mit |Ein eingebundener Text"
    r"|Une pi.{1,2}ce jointe .{4,40} nettoy|Un allegato .{4,40} rimosso|Um anexo .{4,40} limpo)"
)
_SCRUBBED_FIELD = re.compile(r"\s*[\w ?\ufffd-]{2,16}: |\s*<?https?://")
_NOTICE = re.compile(
    r"""\W*(?:
      \[\[alternative\ \w+\ version\ deleted | \[\[elided | \[Non-text\ portions\ of\ this
    | \[\ ?Picked\ text/plain | \[demime\ | \[Attachment\(s\)\ from | Skipped\ content\ of\ type
    | This\ is\ a\ (?:multi-?part|MIME)[\w\ -]{0,20}\ message | This\ is\ an\ OpenPGP/MIME
    | Content-(?:Type|Transfer-Encoding|Disposition):\ \S+(?:;.*)?\s*$
    | \[(?:cid:|image:\ )[^\]]*\]\S*\s*$ | <image\d+\.\w+>\s*$
    | (?:CAUTION|WARNING|ATTENTION|NOTICE|EXTERNAL)\b.{0,40}\b(?:e-?mail|message|sender)\b.{0,40}
      \b(?:outside|external|untrusted)\b
    | \[?(?i:external\ (?:e-?mail|sender))\]?(?:\s*$|\s*[:.-])
    )""",
    re.X,
)
_ARMOUR = re.compile(r"\s*(?:- )?-----(BEGIN|END) PGP ([A-Z ]+)-----")
_ENCODED = re.compile(r"[A-Za-z0-9+/]{60,76}={0,2}\s*$")
_HINTS = (
    "--------",
    "[",
    "<image",
    "ontent",
    "MIME",
    "multi-part",
    "xternal",
    "XTERNAL",
    "outside",
    "untrusted",
)


def drop_notices(lines: list[Line], body: str) -> None:
    if "BEGIN PGP" in body:
        _drop_armour(lines)
    in_note = False
    hinted = any(hint in body for hint in _HINTS)
    for number, line in enumerate(lines):
        if line.text[0] == ">":
            in_note = False
            continue
        text = line.text[:LOOKED_AT]
        if _SCRUBBED.match(text) or (hinted and _divides_parts(text, lines[number + 1 : number + 9])):
            line.zone = Zone.DROPPED
            in_note = True
        elif in_note and not line.gap and (_SCRUBBED_FIELD.match(text) or text.rstrip().endswith("...")):
            line.zone = Zone.DROPPED
        else:
            in_note = False
            if (hinted and _NOTICE.match(text)) or _ENCODED.match(text):
                line.zone = Zone.DROPPED
    _set_attachments_aside(lines)


def _divides_parts(text: str, below: list[Line]) -> bool:
    if not _NEXT_PART.match(text):
        return False
    return "next part" in text or any("/attachment" in line.text for line in below)


def _set_attachments_aside(lines: list[Line]) -> None:
    """Pipermail pastes a text attachment under its divider. It is a file, not something that was said."""
    written = False
    for number, line in enumerate(lines):
        if written and line.zone is Zone.DROPPED and "-- next part --" in line.text:
            assign((rest for rest in lines[number:] if rest.zone is Zone.OWN), Zone.ASIDE)
            return
        written = written or line.zone is Zone.OWN


def _drop_armour(lines: list[Line]) -> None:
    """Keys, encrypted blocks, and signatures that parsing could not pair with their text."""
    inside = False
    for line in lines:
        if armour := _ARMOUR.match(line.text):
            inside = armour[1] == "BEGIN" and armour[2] != "SIGNED MESSAGE"
            line.zone = Zone.DROPPED
        elif inside and (" " not in line.text.strip() or not line.gap):
            line.zone = Zone.DROPPED
        else:
            inside = False  # its end line was cut off
