"""Answers typed into an unmarked copy of the parent, found by comparing the copy with the parent."""

import re
from collections.abc import Sequence

from digestbot.mail.attributions import attribution_length
from digestbot.mail.code import plain_share, reads_as_prose
from digestbot.mail.copied_headers import header_length
from digestbot.mail.earlier import Entry
from digestbot.mail.lines import Line, Zone, flow, is_rule
from digestbot.mail.shingles import shingles, tokens

# Gateways rewrite links, addresses and pictures, and archives lose accented letters.
_INSERTED = re.compile(r"<[^<>\s]{1,2000}>|\[(?:cid|mailto|image):[^\]]{0,200}\]")
_ACCENTED = re.compile("[\x80-\u024f]")
_COMPARED_CHARACTERS = 40_000


def introduction_length(lines: Sequence[Line], start: int) -> int:
    """The number of lines in the header or attribution at `start`, or 0."""
    return (
        (header_length(lines, start) or attribution_length(lines, start))
        if lines[start].zone is Zone.OWN
        else 0
    )


def find_answers(pasted: list[Line], parent: Entry, *, may_lead: bool, may_follow: bool) -> list[Line] | None:
    """The lines that the parent does not hold, or None if this is no copy of the parent.

    Above and below the copy, new lines are more often a gateway's warning or disclaimer. They count only
    with `may_lead` and `may_follow`.
    """
    theirs = _comparable(parent.mail.body[: min(_COMPARED_CHARACTERS, 2 * len(flow(pasted)) + 4000)])
    vocabulary = set(theirs)
    copied, new = _compare(pasted, set(shingles(theirs)), vocabulary)
    if not copied:
        return None
    first = -1 if may_lead else copied[0]
    last = len(pasted) if may_follow or not new else _last_of_own_words(pasted, copied, parent)
    answers: list[Line] = []
    for start, stop in _adjacent([number for number in new if first < number < last]):
        text = flow(pasted[start:stop])
        is_footer = start > 0 and is_rule(pasted[start - 1])
        is_words = reads_as_prose(text) or (may_follow and plain_share(text)[1] > 0.3)
        if is_words and not is_footer and not vocabulary.issuperset(_comparable(text)):
            answers += pasted[start:stop]
    return answers


def _compare(pasted: list[Line], known: set[int], vocabulary: set[str]) -> tuple[list[int], list[int]]:
    """The numbers of the lines that are clearly copied, and of those that are clearly new."""
    copied, new = [], []
    skipped = 0
    for number, line in enumerate(pasted):
        skipped = max(0, skipped - 1) or introduction_length(pasted, number)
        if skipped or line.zone not in (Zone.OWN, Zone.QUOTE):
            continue
        words = _comparable(line.text)
        runs = shingles(words)
        held = sum(map(known.__contains__, runs))
        if runs and 2 * held >= len(runs):
            copied.append(number)
        elif line.zone is Zone.OWN and 6 * held <= len(runs) and (runs or not vocabulary.issuperset(words)):
            new.append(number)
    return copied, new


def _comparable(text: str) -> list[str]:
    if "<" in text or "@" in text or ":" in text:
        words = _INSERTED.sub(" ", text).split()
        text = " ".join([word for word in words if "@" not in word and "://" not in word])
    return tokens(text if text.isascii() else _ACCENTED.sub(" ", text))


def _last_of_own_words(pasted: list[Line], copied: list[int], parent: Entry) -> int:
    own = set(shingles(_comparable(parent.post.text[:_COMPARED_CHARACTERS])))
    return next((n for n in reversed(copied) if not own.isdisjoint(shingles(_comparable(pasted[n].text)))), 0)


def _adjacent(numbers: list[int]) -> list[tuple[int, int]]:
    """Each run of consecutive numbers, as its start and stop."""
    found: list[tuple[int, int]] = []
    for number in numbers:
        start = found.pop()[0] if found and found[-1][1] == number else number
        found.append((start, number + 1))
    return found
