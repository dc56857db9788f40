"""Quoted lines without a mark: the tails of re-wrapped lines, and passages pasted from an earlier post."""

from itertools import accumulate

from digestbot.mail.code import FULL_LINE, ends_sentence, reads_as_prose
from digestbot.mail.earlier import SHINGLE, Earlier, tokens
from digestbot.mail.length import count_words
from digestbot.mail.lines import Line, Zone, assign, flow, paragraphs, runs
from digestbot.mail.quote_marks import quoted_text
from digestbot.mail.signatures import has_contact
from digestbot.model.mail import Kind, Mail

_PASTED_WORDS = 8  # fewer may be the same by chance
_NARROWEST_WRAP = 64  # columns


def mark_wrapped_tails(lines: list[Line], earlier: Earlier) -> None:
    """A program that wraps a quoted line again puts its last words on a line of their own, unmarked."""
    candidates = []
    for run in runs(lines, {Zone.OWN}):
        if run.start and not lines[run.start].gap and lines[run.start - 1].zone is Zone.QUOTE:
            block = paragraphs(lines[run])[0]
            below = lines[run.start + len(block) : run.start + len(block) + 1]
            enclosed = bool(below) and below[0].zone is Zone.QUOTE and not below[0].gap
            candidates.append((lines[run.start - 1], block, enclosed))
    parent = earlier.parent_entry() if candidates else None
    # One such line may be a terse answer. Several show a program at work.
    habit = sum(enclosed and _looks_wrapped(above, block[0]) for above, block, enclosed in candidates) >= 2
    for above, block, enclosed in candidates:
        length = _known_tail(above, block, earlier)
        if length is None:
            is_new = parent and parent.could_hold(above.text) and not parent.could_hold(block[0].text)
            length = 0 if is_new else _likely_tail(above, block, enclosed=enclosed, habit=habit)
        assign(block[:length], Zone.QUOTE)


def _known_tail(above: Line, block: list[Line], earlier: Earlier) -> int | None:
    """How many lines go on as the quoted post does, or None if no earlier post has the quoted line."""
    quoted = tokens(quoted_text(above))[-8:]
    if not earlier or len(quoted) < SHINGLE:
        return None
    each = [tokens(line.text) for line in block]
    words = quoted + [word for line in each for word in line]
    for match in earlier.matches(words):
        reach = match.start + match.length - len(quoted)
        if match.start < len(quoted) - 2 and reach >= 0:
            if match.source + match.length == len(match.entry.words) and not reach:
                return None  # the post's own words end here, but its signature may go on
            return sum(0 < end <= reach for end in accumulate(map(len, each)))
    return None


def _overflows(above: Line, line: Line) -> bool:
    width = len(above.text.rstrip()) + 1 + len(line.text.split(None, 1)[0])
    return width >= _NARROWEST_WRAP and len(above.text) <= 100 and not line.text[0].isspace()


def _looks_wrapped(above: Line, line: Line) -> bool:
    return _overflows(above, line) and not ends_sentence(above.text) and not line.text[0].isupper()


def _likely_tail(above: Line, block: list[Line], *, enclosed: bool, habit: bool) -> int:
    first = block[0]
    if not _overflows(above, first):
        return 0
    short = len(first.text.split()) <= 4
    if habit and enclosed and len(block) <= 2:
        return len(block)
    if habit and short and not ends_sentence(above.text):
        return 1
    if len(block) == 1 and enclosed and short and not ends_sentence(above.text):
        return int(not (first.text[0].isupper() and ends_sentence(first.text)))
    if not _looks_wrapped(above, first) or not reads_as_prose(quoted_text(above)) or has_contact(above.text):
        return 0
    if len(block) == 1:
        return int(short or enclosed or ends_sentence(first.text))
    # A paragraph that was one long line has a mark on its first line only.
    is_lone = bool(above.gap) and len(above.text) >= FULL_LINE
    return len(block) if is_lone else 0


def mark_pasted_passages(lines: list[Line], mail: Mail, earlier: Earlier) -> None:
    """Marks lines of prose that another post has word for word. Code that is repeated stays."""
    if not earlier or mail.kind in (Kind.PATCH, Kind.COMMIT):
        return
    for run in runs(lines, {Zone.OWN}):
        for paragraph in paragraphs(lines[run]):
            words = tokens(" ".join([line.text for line in paragraph]))
            if len(words) >= _PASTED_WORDS and earlier.borrowed_share(words, mail):
                _mark_copied_lines(paragraph, words, mail, earlier)


def _mark_copied_lines(paragraph: list[Line], words: list[str], mail: Mail, earlier: Earlier) -> None:
    copied = [False] * len(words)
    for match in earlier.matches(words):
        if not match.entry.is_by(mail) and (match.entry.mail.kind.hidden or any(match.places())):
            copied[match.start : match.start + match.length] = [True] * match.length
    if not any(copied):
        return
    stretches: list[list[Line]] = [[]]
    start = 0
    for line in paragraph:
        stop = start + len(tokens(line.text))
        if sum(copied[start:stop]) >= 0.85 * (stop - start):
            stretches[-1].append(line)
        else:
            stretches.append([])
        start = stop
    for stretch in filter(None, stretches):
        text = flow(stretch)
        # Within a sentence of the author's, a few borrowed lines are a part of that sentence.
        opens = stretch[0] is paragraph[0] or not text[0].islower()
        closes = stretch[-1] is paragraph[-1] or ends_sentence(text)
        if opens and closes and count_words(text) >= _PASTED_WORDS and reads_as_prose(text):
            assign(stretch, Zone.QUOTE)
