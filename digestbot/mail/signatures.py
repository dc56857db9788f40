"""Signatures: below a "-- " line, below a rule, or below the author's name."""

import re

from digestbot.mail.code import ends_sentence, is_code, is_link, plain_share
from digestbot.mail.courtesies import is_closing, is_greeting, looks_like_name, name_words, starts_with_name
from digestbot.mail.length import count_words
from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign, flow, is_rule, paragraphs

_CONTACT = re.compile(
    r"@[\w.]| (?:at|en) [\w-]+\.\w|://|www\.|\+\d[\d ()./-]{7}|\d{3}\)?[ .-]\d{3}[ .-]\d{4}"
    r"|\b(?:tel|tel.fono|telefon|tfno|phone|fax|mobile|cell|e-?mail|skype|pgp|gpg|icq|jabber)\.? ?[:+(\d]"
)
_POSTSCRIPT = re.compile(r"\W{0,2}(?:P\.? ?P?\.? ?[SD]\b|[Pp]\.?[sd][.:]|BTW|N\.?B\b|Edit:)")
_FOOTNOTE = re.compile(r"\s*(?:\[\d+\]|\(\d\)|\[?\*+\]? \w)")
_MOTTO = re.compile(r"\s*[\"“'«]")
_AFTER_NAME = re.compile(r"\s{2,}|\t|[,|<(]| - ")
_DELIMITERS = ("--", "—", "__", "-- --", "=====")
_LONGEST_DELIMITED = 40  # lines
_LONGEST_GUESSED = 20


def has_contact(text: str) -> bool:
    """Whether a line holds an address, a link or a telephone number."""
    return bool(_CONTACT.search(text[:LOOKED_AT].lower()))


def is_source(line: Line) -> bool:
    """Whether a line is code, and not merely set in columns or a box as many signatures are."""
    return not is_rule(line) and is_code(" ".join(line.text[:LOOKED_AT].split()).strip("|# "))


def drop_delimited(region: list[Line], *, has_text_above: bool) -> None:
    """Drops what follows "-- ", up to a postscript or an attached diff."""
    lines = [line for line in region if line.zone is not Zone.DROPPED]
    for start, line in enumerate(lines):
        if line.text.strip() not in _DELIMITERS or line.zone in (Zone.CODE, Zone.DROPPED):
            continue
        block = [line]
        for below in lines[start + 1 : start + 2 + _LONGEST_DELIMITED]:
            if below.zone is not line.zone or (len(block) > 1 and _is_afterthought(below)):
                break
            block.append(below)
        if start or has_text_above or len(block) <= 2:
            assign(_signature_in(block), Zone.DROPPED)


def _is_afterthought(line: Line) -> bool:
    is_footnote = (line.gap or line.text[0] == "[") and _FOOTNOTE.match(line.text)
    return bool(is_footnote or _POSTSCRIPT.match(line.text))


def _signature_in(block: list[Line]) -> list[Line]:
    """Without its space, the delimiter may be a mere dash between two parts of the text."""
    is_standard = block[0].text == "-- "
    if is_standard and len(block) <= _LONGEST_DELIMITED:
        return block
    sentences = sum(map(_is_sentence, block))
    if any(has_contact(line.text) for line in block):
        if len(block) <= _LONGEST_GUESSED and sentences <= 6:
            return block
    elif len(block) <= 7 and len(flow(block)) < 400:
        return block
    first = paragraphs(block)[0]
    is_signature = is_standard or any(has_contact(line.text) for line in first)
    return first if is_signature and len(first) <= 8 else []


def drop_undelimited(region: list[Line], name: frozenset[str]) -> None:
    """Finds where the author signs off. The closing and the name stay, and the card below them goes."""
    lines = [line for line in region if line.zone is Zone.OWN]
    for start in range(max(1, len(lines) - _LONGEST_GUESSED), len(lines)):
        if _is_sign_off(lines, start, name):
            signed = lines[start : start + 1 + _is_name_below_closing(lines[start : start + 2], name)]
            if _drop_card(lines[start + len(signed) :], signed[-1]):
                first = lines[start].text
                is_bare = is_closing(first) or (len(first.split()) <= 5 and not has_contact(first))
                assign(signed, Zone.ASIDE if is_bare else Zone.DROPPED)
                return
        if _is_ruled_card(lines[start:], name) or _is_named_card(lines[start - 1], lines[start:], name):
            assign(lines[start:], Zone.DROPPED)
            return


def _is_sign_off(lines: list[Line], start: int, name: frozenset[str]) -> bool:
    line, above = lines[start], lines[start - 1].text.rstrip()
    below = lines[start + 1].text.lstrip() if start + 1 < len(lines) else ""
    if len(line.text) > 120 or (not line.gap and len(above) > 60 and not ends_sentence(above)):
        return False
    if is_closing(line.text):
        is_signed = _is_name_below_closing(lines[start : start + 2], name) or starts_with_name(below, name)
        return is_signed or not below or is_closing(below) or line.text.rstrip()[-1] == ","
    if starts_with_name(line.text, name):
        return not (_is_sentence(line) or is_greeting(line.text) or line.text.rstrip()[-1] == ":")
    is_dashed = line.text.lstrip()[0] in "-~/—" and "-" not in (above.lstrip()[0], below[:1])
    is_last = not below and ends_sentence(above) and not ends_sentence(line.text)
    return (is_last or is_dashed) and above[-1] != ":" and looks_like_name(line.text)


def _is_name_below_closing(pair: list[Line], name: frozenset[str]) -> bool:
    if len(pair) < 2 or not is_closing(pair[0].text):
        return False
    text = pair[1].text
    is_name = looks_like_name(text) or (starts_with_name(text, name) and len(text.split()) <= 5)
    return is_name and not is_closing(text) and not has_contact(text)


def _drop_card(below: list[Line], signed: Line) -> bool:
    """Drops what follows a sign-off, and says whether that was the end of the message."""
    card: list[Line] = []
    for paragraph in paragraphs(below):
        if _is_attached(paragraph):
            break
        sentences = sum(map(_is_sentence, paragraph))
        is_motto = len(paragraph) <= 4 and _MOTTO.match(paragraph[0].text)
        is_address = 2 * sentences <= len(paragraph) and any(has_contact(line.text) for line in paragraph)
        if sentences and not is_motto and not is_address:
            if not card and not looks_like_name(signed.text):
                return False
            break
        card += paragraph
    for line in card:
        line.zone = Zone.ASIDE if is_closing(line.text) else Zone.DROPPED
    return True


def _is_attached(paragraph: list[Line]) -> bool:
    """People put postscripts, references and output below their name."""
    first = paragraph[0]
    if _is_afterthought(first) or (first.gap and first.text.count("/") > 4 and is_link(first.text)):
        return True
    is_output = first.text.rstrip().endswith(":") or 2 * sum(map(is_source, paragraph)) >= len(paragraph)
    return is_output and not any(has_contact(line.text) for line in paragraph)


def _is_ruled_card(block: list[Line], name: frozenset[str]) -> bool:
    """A last block below a rule that names the author, or tells how to reach someone."""
    if not is_rule(block[0]):
        return False
    sentences = sum(map(_is_sentence, block))
    if _names_author(block, name):
        return sentences <= 5
    return sentences <= 1 and _is_bare_card(block) and any(has_contact(line.text) for line in block)


def _is_named_card(above: Line, block: list[Line], name: frozenset[str]) -> bool:
    """A last block that starts with a full name, and tells how to reach its bearer."""
    first = block[0].text[:LOOKED_AT].strip()
    if not first[0].isupper() or not (block[0].gap or above.text.rstrip()[-1] in ".?!"):
        return False
    lead = _AFTER_NAME.split(first, 1)[0]
    if " " not in lead or not looks_like_name(lead) or above.text.rstrip()[-1] == ":":
        return False
    contacts = [line for line in block if has_contact(line.text)]
    reachable = any(not is_link(line.text) for line in contacts) or (contacts and _names_author(block, name))
    return bool(reachable) and not any(map(_is_sentence, block)) and _is_bare_card(block)


def _is_bare_card(block: list[Line]) -> bool:
    if len(paragraphs(block)) > 3 or len(flow(block)) > 600:
        return False
    return not any(_is_afterthought(line) or is_source(line) for line in block)


def _names_author(block: list[Line], name: frozenset[str]) -> bool:
    return any(len(name & name_words(line.text[:LOOKED_AT])) >= 2 for line in block[:3])


def _is_sentence(line: Line) -> bool:
    """Whether a line reads as running text, which titles and addresses do not."""
    text = line.text[:LOOKED_AT].strip()
    if ("   " in text or "\t" in text) and len(text) < 100:
        return False
    if " " not in text:
        return count_words(text) >= 8 or text[-1] == "。"
    lower = sum(word[0].islower() for word in text.split())
    return (lower >= 5 or (lower >= 2 and ends_sentence(text))) and plain_share(text)[1] >= 0.6
