"""Signatures: below a "-- " line, below a rule, or below the author's name."""

import re

from digestbot.mail.code import ends_sentence, is_code, is_link, plain_share
from digestbot.mail.courtesies import is_closing, is_greeting, looks_like_name, starts_with_name
from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign, flow, is_rule, paragraphs

_CONTACT = re.compile(
    r"\w@\w|\w (?:at|en) [\w-]+\.\w|https?://|www\.|\+\d[\d ()./-]{7}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}"
    r"|\b(?:tel|tel.fono|telefon|tfno|phone|fax|mobile|cell|e-?mail|skype|pgp|gpg|icq|jabber|twitter)\b\W{1,3}\w",
    re.I,
)
_POSTSCRIPT = re.compile(
    r"\W{0,2}(?:P\.? ?P?\.? ?[SD]\b|[Pp]\.?[sd][.:]|BTW|N\.?B\b|Edit:)|\s*(?:\[\d+\]|\(\d\)|\[?\*+\]? \w)"
)
_MOTTO = re.compile(r"\s*[\"“'«]")
_DELIMITERS = ("--", "—", "__", "-- --", "=====")
_LONGEST_DELIMITED = 40  # lines
_LONGEST_GUESSED = 14


def has_contact(text: str) -> bool:
    return bool(_CONTACT.search(text[:LOOKED_AT]))


def drop_delimited(region: list[Line], *, has_text_above: bool) -> None:
    """Drops what follows "-- ", up to a postscript or an attached diff."""
    lines = [line for line in region if line.zone is not Zone.DROPPED]
    for start, line in enumerate(lines):
        if line.zone is Zone.CODE or line.text.strip() not in _DELIMITERS:
            continue
        block = [line]
        for below in lines[start + 1 : start + 2 + _LONGEST_DELIMITED]:
            if below.zone is not line.zone or (
                below.gap and _POSTSCRIPT.match(below.text) and len(block) > 1
            ):
                break
            block.append(below)
        if start or has_text_above or len(block) <= 2:
            assign(_signature_in(block), Zone.DROPPED)


def _signature_in(block: list[Line]) -> list[Line]:
    """Without its space, the delimiter may be a mere dash between two parts of the text."""
    is_standard = block[0].text in ("-- ", "--\xa0")
    if len(block) <= (_LONGEST_DELIMITED if is_standard else 7):
        return block
    prose = sum(_is_sentence_line(line.text) for line in block)
    if len(block) <= 2 * _LONGEST_GUESSED and prose <= 6 and any(has_contact(line.text) for line in block):
        return block
    first = paragraphs(block)[0]
    return first if len(first) <= 8 and (is_standard or any(has_contact(line.text) for line in first)) else []


def drop_undelimited(region: list[Line], name: frozenset[str]) -> None:
    """Finds where the author signs off. The closing and the name stay, and the card below them goes."""
    lines = [line for line in region if line.zone is Zone.OWN]
    for start in range(max(0, len(lines) - _LONGEST_GUESSED - 6), len(lines)):
        length = _sign_off_length(lines, start, name)
        if length and _drop_card(lines[start + length :], lines[start + length - 1]):
            is_bare = len(lines[start].text.split()) <= 5 and not has_contact(lines[start].text)
            assign(
                lines[start : start + length],
                Zone.ASIDE if is_bare or is_closing(lines[start].text) else Zone.DROPPED,
            )
            return
        if start and len(lines) - start <= _LONGEST_GUESSED and _is_card(lines[start:], name):
            assign(lines[start:], Zone.DROPPED)
            return


def _sign_off_length(lines: list[Line], start: int, name: frozenset[str]) -> int:
    line = lines[start]
    if (
        start
        and not line.gap
        and len(lines[start - 1].text) > 60
        and not ends_sentence(lines[start - 1].text)
    ):
        return 0
    below = lines[start + 1].text if start + 1 < len(lines) else ""
    if is_closing(line.text):
        if below and (starts_with_name(below, name) or looks_like_name(below)) and not is_closing(below):
            return 2 if len(below.split()) <= 5 and not has_contact(below) else 1
        is_final = not below or is_closing(below) or line.text.rstrip()[-1] == ","
        return int(start > 0 and is_final)
    if not start:
        return 0
    if (
        starts_with_name(line.text, name)
        and not _is_sentence_line(line.text)
        and line.text.rstrip()[-1] not in ":"
    ):
        return int(not is_greeting(line.text))
    is_dashed = line.text.lstrip()[0] in "-~/—" and not lines[start - 1].text.lstrip().startswith("-")
    is_last = not below and not ends_sentence(line.text) and ends_sentence(lines[start - 1].text)
    return int(
        (is_last or (is_dashed and not below.lstrip().startswith("-")))
        and looks_like_name(line.text)
        and lines[start - 1].text.rstrip()[-1] != ":"
    )


def _drop_card(below: list[Line], signed: Line) -> bool:
    """Drops what follows a sign-off, and says whether that was the end of the message."""
    card: list[Line] = []
    for paragraph in paragraphs(below):
        if _POSTSCRIPT.match(paragraph[0].text):
            break
        if is_link(paragraph[0].text) and paragraph[0].gap and paragraph[0].text.count("/") > 4:
            break
        sentences = sum(_is_sentence_line(line.text) for line in paragraph)
        contact = any(has_contact(line.text) for line in paragraph)
        is_motto = len(paragraph) <= 4 and _MOTTO.match(paragraph[0].text)
        if not contact and 2 * sum(_is_source(line) for line in paragraph) >= len(paragraph):
            break
        if paragraph[0].text.rstrip().endswith(":") and not contact:
            break
        if sentences and not is_motto and not (contact and 2 * sentences <= len(paragraph)):
            if not card and not looks_like_name(signed.text):
                return False
            break
        card += paragraph
    for line in card:
        line.zone = Zone.ASIDE if is_closing(line.text) else Zone.DROPPED
    return True


def _is_card(block: list[Line], name: frozenset[str]) -> bool:
    """A last block that starts with a rule or a name, and tells how to reach someone."""
    first = block[0]
    ruled = is_rule(first)
    if not ruled and not (first.gap and len(block) > 1):
        return False
    named = any(
        len(name.intersection(re.findall(r"\w+", line.text[:LOOKED_AT].lower()))) >= 2 for line in block[:3]
    )
    contacts = sum(has_contact(line.text) and not _POSTSCRIPT.match(line.text) for line in block)
    sentences = sum(_is_sentence_line(line.text) for line in block)
    if any(_POSTSCRIPT.match(line.text) and line.gap or _is_source(line) for line in block) and not (
        ruled and named
    ):
        return False
    if ruled:
        return (named and sentences <= 5) or (contacts > 0 and sentences <= 1 and len(paragraphs(block)) <= 3)
    lead = re.split(r"\s{2,}|\t|[,|<(]| - ", first.text[:LOOKED_AT].strip())[0]
    is_person = looks_like_name(lead) and len(lead.split()) >= 2
    reachable = any(has_contact(line.text) and not is_link(line.text) for line in block)
    return (
        is_person
        and not sentences
        and (reachable or (named and contacts > 0))
        and len(paragraphs(block)) <= 2
        and len(flow(block)) < 500
    )


def _is_source(line: Line) -> bool:
    """Code that is not merely laid out in columns, as many signatures are."""
    return not is_rule(line) and is_code(" ".join(line.text.split()).strip("|# "))


def _is_sentence_line(text: str) -> bool:
    text = text[:LOOKED_AT]
    plain, share = plain_share(text)
    lower = sum(word[0].islower() for word in text.split())
    if "   " in text.strip() or "\t" in text.strip():
        return False
    return share >= 0.6 and (
        lower >= 5
        or (lower >= 2 and ends_sentence(text))
        or (plain >= 8 and not text.isascii() and " " not in text.strip())
    )
