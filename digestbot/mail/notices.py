"""What archives, gateways and PGP wrote into a body."""

import re

from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign

# Pipermail translates its divider, and often loses the accents of the translation.
_NEXT_PART = re.compile(r"\s*-{8,} (?:[^\s-]+ ){2,4}-{8,}\s*$")
_KNOWN_DIVIDER = re.compile("next part|xima parte|chster Teil|section suivante|parte successiva")
_SCRUBBED = re.compile(
    r"\s*(?:An? [\w -]{4,60} was scrubbed|Se ha borrado un (?:adjunto|mensaje|texto) "
    r"|Ein Dateianhang mit .{4,40} abgetrennt|Ein eingebundener Text mit "
    r"|Une pi.{1,2}ce jointe .{4,40} nettoy|Un allegato .{4,40} rimosso|Um anexo .{4,40} limpo)"
)
_SCRUBBED_FIELD = re.compile(r"\s*[\w ?\ufffd-]{2,16}: |\s*<?https?://")
_NOTICE = re.compile(
    r"""\W*(?:
      \[\[alternative\ \w+\ version\ deleted | \[\[elided | \[Non-text\ portions\ of\ this
    | \[\ ?Picked\ text/plain | \[demime\ | \[Attachment\(s\)\ from | Skipped\ content\ of\ type
    | This\ is\ a\ (?:multi-?part|MIME)[\w\ -]{0,20}\ message | This\ is\ an\ OpenPGP/MIME
    | \[(?:cid:|image:\ )[^\]]*\]\S*\s*$ | <image\d+\.\w+>\s*$
    | (?:CAUTION|WARNING|ATTENTION|NOTICE|EXTERNAL)\b.{0,40}\b(?:e-?mail|message|sender)\b.{0,40}
      \b(?:outside|external|untrusted)\b
    | \[?(?i:external\ (?:e-?mail|sender))\]?(?:\s*$|\s*[:.-])
    )""",
    re.X,
)
_ARMOUR = re.compile(r"\s*(?:- )?-----(BEGIN|END) PGP ([A-Z ]+)-----")
_ENCODED = re.compile(r"(?=.*[A-Z])(?=.*[g-z])[A-Za-z0-9+/]{60,76}={0,2}\s*$")  # base64, and no checksum


def drop_notices(lines: list[Line], body: str) -> None:
    if "BEGIN PGP" in body:
        _drop_armour(lines)
    in_note = False
    for number, line in enumerate(lines):
        if line.text[0] == ">":
            in_note = False
            continue
        text = line.text[:LOOKED_AT]
        if _SCRUBBED.match(text) or _divides_parts(lines, number):
            line.zone = Zone.DROPPED
            in_note = True
        elif in_note and not line.gap and (_SCRUBBED_FIELD.match(text) or text.rstrip().endswith("...")):
            line.zone = Zone.DROPPED
        else:
            in_note = False
            if _NOTICE.match(text) or (" " not in text and _ENCODED.match(text)):
                line.zone = Zone.DROPPED
    _set_attachments_aside(lines)


def _divides_parts(lines: list[Line], number: int) -> bool:
    text = lines[number].text
    if not _NEXT_PART.match(text):
        return False
    return bool(_KNOWN_DIVIDER.search(text)) or any(
        "/attachment" in line.text for line in lines[number + 1 : number + 8]
    )


def _set_attachments_aside(lines: list[Line]) -> None:
    """Pipermail pastes a text attachment under its divider. It is a file, not something that was said."""
    written = False
    for number, line in enumerate(lines):
        if written and line.zone is Zone.DROPPED and _NEXT_PART.match(line.text):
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
