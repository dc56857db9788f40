"""Earlier mail pasted below a header or an attribution without quote marks, and the answers typed into it."""

import re
from collections.abc import Sequence

from digestbot.mail.attributions import attribution_length, header_length, is_forward, is_tracker_line
from digestbot.mail.code import ends_sentence, plain_share, reads_as_prose
from digestbot.mail.courtesies import is_greeting
from digestbot.mail.earlier import Earlier, Entry, shingles
from digestbot.mail.length import count_words
from digestbot.mail.lines import LOOKED_AT, Line, Zone, assign, flow, is_rule
from digestbot.model.mail import Mail

_POINTS_BELOW = re.compile(
    r"\b(?:in-?\s?line[ds]?|interspersed|embedded below|(?:comments?|answers?|responses?|repl(?:y|ies)|see)"
    r"(?: \w+){0,3} below|entre l.neas|ci-dessous|siehe unten)\b",
    re.I,
)
_NOTES_SENDER = re.compile(r"@|\d\d:\d\d|^\s*(?:Sent by|Please respond to)")
_UNCOMPARED = re.compile(r"<[^<>\s]*>|\[(?:cid|mailto|image):[^\]]*\]|\S*(?:://|@)\S*")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_COMPARED_LINES = 400
_COMPARED_CHARACTERS = 40_000
_INTRODUCTION = 12  # words; what stands above a bottom-posted answer is rarely longer


def mark_history(lines: list[Line], mail: Mail, earlier: Earlier) -> None:
    written = 0
    pointed = False
    number = 0
    while number < len(lines):
        line = lines[number]
        if line.zone is not Zone.OWN:
            number += 1
            continue
        header = header_length(lines, number)
        length = header or attribution_length(lines, number)
        if not length:
            if is_tracker_line(line):
                line.zone = Zone.DROPPED
            elif written <= _INTRODUCTION * 10 and not is_greeting(line.text) and not is_rule(line):
                written += count_words(line.text)
                pointed = pointed or bool(_POINTS_BELOW.search(line.text[:LOOKED_AT]))
            number += 1
            continue
        assign(lines[_top_of_header(lines, number) if header else number : number + length], Zone.ATTRIBUTION)
        number += length
        below = lines[number : number + 1]
        if below and below[0].zone is Zone.QUOTE and (not header or pointed or written <= _INTRODUCTION):
            continue
        if not header and (indented := _indented_length(lines, number, line)):
            assign(lines[number : number + indented], Zone.QUOTE)
            continue
        _mark_pasted(
            lines[number:], mail, earlier, written=written, pointed=pointed, forward=is_forward(line)
        )
        return


def _top_of_header(lines: Sequence[Line], start: int) -> int:
    top = start
    if "from" not in lines[start].text.lower() and "cc:" in flow(lines[start : start + 5]):
        for number in reversed(range(max(0, start - 6), start)):
            if ends_sentence(lines[number].text):
                break
            if _NOTES_SENDER.search(lines[number].text[:LOOKED_AT]):
                top = number
    return top - 1 if top and is_rule(lines[top - 1]) else top


def _indented_length(lines: Sequence[Line], start: int, attribution: Line) -> int:
    """Emacs, and some programs' plain copy of HTML, quote by indenting."""
    margin = attribution.text[: len(attribution.text) - len(attribution.text.lstrip())]
    stop = start
    while stop < len(lines) and lines[stop].text.startswith((margin + "  ", margin + "\t")):
        stop += 1
    return stop - start if stop - start > 1 or (stop > start and stop < len(lines) and lines[stop].gap) else 0


def _mark_pasted(
    pasted: list[Line], mail: Mail, earlier: Earlier, *, written: int, pointed: bool, forward: bool
) -> None:
    first = _first_message(pasted)
    parent = earlier.parent_entry()
    # With a message missing between the two, that message's words would look new.
    if parent and mail.references and mail.references[-1] != parent.mail.id:
        parent = None
    answers = None
    if parent and not forward:
        compared = pasted[:_COMPARED_LINES] if pointed or not written else first[:_COMPARED_LINES]
        answers = _answers(compared, parent, may_follow=pointed or written <= _INTRODUCTION)
    doubtful = []
    if answers is None and not written and not forward:
        # The author's words are somewhere in here, but nothing shows which they are.
        doubtful = [line for line in first if line.zone in (Zone.OWN, Zone.CODE)]
    assign((line for line in pasted if line.zone is not Zone.DROPPED), Zone.QUOTE)
    for line in pasted[len(first) :]:
        line.mark = line.mark or " "  # a level deeper than the first message
    assign(answers or (), Zone.OWN)
    assign(doubtful, Zone.ASIDE)


def _first_message(pasted: list[Line]) -> list[Line]:
    for number, line in enumerate(pasted):
        if line.zone is Zone.OWN and (header_length(pasted, number) or attribution_length(pasted, number)):
            return pasted[:number]
    return pasted


def _comparable(text: str) -> list[str]:
    """Its words without what gateways rewrite: links, addresses and letters outside ASCII."""
    if "<" in text or "@" in text or ":" in text:
        text = " ".join(
            word if len(word) < 3 else _UNCOMPARED.sub(" ", word[:LOOKED_AT]) for word in text.split()
        )
    return _ASCII_WORD.findall(text.lower()) if mostly_ascii(text) else text.lower().split()


def mostly_ascii(text: str) -> bool:
    return 2 * len(text.encode("ascii", "ignore")) >= len(text)


def _answers(pasted: list[Line], parent: Entry, *, may_follow: bool) -> list[Line] | None:
    """The lines that the parent does not hold, or None if this is no copy of the parent."""
    theirs = _comparable(parent.mail.body[: min(_COMPARED_CHARACTERS, 3 * len(flow(pasted)) + 4000)])
    known, vocabulary = set(shingles(theirs)), set(theirs)
    copied: list[int] = []
    new: list[int] = []
    skipped = 0
    for number, line in enumerate(pasted):
        skipped = max(0, skipped - 1)
        if line.zone is Zone.OWN and not skipped:
            skipped = header_length(pasted, number) or attribution_length(pasted, number)
        if skipped or line.zone not in (Zone.OWN, Zone.QUOTE):
            continue
        words = _comparable(line.text)
        runs = shingles(words)
        held = sum(map(known.__contains__, runs))
        if runs and 2 * held >= len(runs):
            copied.append(number)
        elif line.zone is Zone.OWN and 6 * held <= len(runs) and (runs or not vocabulary.issuperset(words)):
            new.append(number)
    if not copied:
        return None
    last = len(pasted) if may_follow else _last_of_own_words(pasted, copied, parent)
    answers: list[Line] = []
    for block in _adjacent([number for number in new if copied[0] < number < last]):
        text = flow(pasted[block[0] : block[-1] + 1])
        plain, share = plain_share(text)
        is_news = not vocabulary.issuperset(_comparable(text))
        if is_news and (reads_as_prose(text) or (may_follow and plain and share > 0.3)):
            answers += pasted[block[0] : block[-1] + 1]
    return answers


def _last_of_own_words(pasted: list[Line], copied: list[int], parent: Entry) -> int:
    """Below the parent's last own line come only footers and disclaimers that were added on the way."""
    own = set(shingles(_comparable(parent.post.text[:_COMPARED_CHARACTERS])))
    return next((n for n in reversed(copied) if not own.isdisjoint(shingles(_comparable(pasted[n].text)))), 0)


def _adjacent(numbers: list[int]) -> list[list[int]]:
    blocks: list[list[int]] = []
    for number in numbers:
        if blocks and blocks[-1][-1] == number - 1:
            blocks[-1].append(number)
        else:
            blocks.append([number])
    return blocks
