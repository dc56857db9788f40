"""Says which sentences a quoted passage came from, and whether its quoter chose it."""

from collections.abc import Sequence

from digestbot.mail.earlier import Earlier, Match
from digestbot.mail.lines import Line, Zone
from digestbot.mail.quote_marks import depth, quoted_text
from digestbot.mail.shingles import tokens
from digestbot.mail.words import terms
from digestbot.model.thread import Quote

_WHOLE = 0.9  # of the parent's sentences; a quote that leaves out only "Thanks." is still the whole
_LONGEST_CHOSEN = 30  # lines, where the parent is not there to compare with
_NESTED_LINES = 60


def trace(
    passage: Sequence[Line], earlier: Earlier, language: str, before: int, *, answered: bool, alone: bool
) -> Quote | None:
    """`answered`: the author writes below it. `alone`: the post quotes nothing else."""
    quoted = [(depth(line), quoted_text(line)) for line in passage if line.zone is Zone.QUOTE]
    quoted = [(level, text) for level, text in quoted if text]
    if not quoted:
        return None
    # A line that lost its mark counts as one of the outermost.
    outermost = max(1, min(level for level, _ in quoted))
    outer = [text for level, text in quoted if level <= outermost]
    matches = _matches(outer, earlier)
    selective = _is_selective(matches, earlier, len(outer), answered=answered, alone=alone)
    if selective and len(outer) < len(quoted) <= _NESTED_LINES:
        matches = _matches([text for _, text in quoted], earlier)
    sources = tuple(dict.fromkeys(place for match in matches for place in match.places()))
    is_secret = any(match.entry.mail.kind.hidden for match in matches)
    chosen = terms(" ".join(outer), language) if selective and not is_secret else ()
    return Quote(sources, chosen, before, selective)


def _matches(texts: list[str], earlier: Earlier) -> list[Match]:
    return earlier.matches(tokens(" ".join(texts))) if earlier else []


def _is_selective(matches: list[Match], earlier: Earlier, lines: int, *, answered: bool, alone: bool) -> bool:
    parent = earlier.parent_entry()
    if not (answered or alone):
        return False  # what was left standing below the last answer
    covered = {place.index for match in matches if match.entry is parent for place in match.places()}
    if not parent or not covered:
        return answered and (not alone or lines <= _LONGEST_CHOSEN)
    share = sum(last - first for first, last in map(parent.spans.__getitem__, covered)) / max(
        1, parent.spanned
    )
    return share < _WHOLE if answered else share < _WHOLE / 2
