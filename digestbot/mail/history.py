"""Earlier mail that is pasted below a header or an attribution, without quote marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from digestbot.mail.attributions import attribution_length, is_bare_attribution, is_tracker_line
from digestbot.mail.code import is_link
from digestbot.mail.copied_headers import header_length, is_forward, top_of_header
from digestbot.mail.courtesies import is_greeting
from digestbot.mail.earlier import Earlier
from digestbot.mail.inline_answers import find_answers, introduction_length
from digestbot.mail.length import count_words
from digestbot.mail.lines import Line, Zone, assign, flow, is_rule
from digestbot.mail.quote_marks import depth
from digestbot.mail.shingles import tokens
from digestbot.model.mail import Mail

_POINTS_BELOW = re.compile(
    r"\b(?:in-?\s?line[ds]?|interspersed|embedded below|(?:comments?|answers?|responses?|repl(?:y|ies)|see)"
    r"(?: \w+){0,3} below|entre l.neas|ci-dessous|siehe unten)\b",
    re.I,
)
_COMPARED_LINES = 400
_SAMPLED_LINES = 40
_PREAMBLE_LINES = 12
_PREAMBLE_WORDS = 12  # what stands above an answer that follows its quote is rarely longer


@dataclass(frozen=True, slots=True)
class _Introduction:
    """A header or an attribution, and what the author wrote above it."""

    is_header: bool
    is_forward: bool
    preamble: str

    @property
    def points_below(self) -> bool:
        return bool(_POINTS_BELOW.search(self.preamble))

    @property
    def answer_may_follow(self) -> bool:
        return not self.is_header or count_words(self.preamble) <= _PREAMBLE_WORDS or self.points_below


def mark_history(lines: list[Line], mail: Mail, earlier: Earlier) -> None:
    """Finds the first introduction that has no marked quote below it, and marks the rest as quoted."""
    written: list[Line] = []
    for number, line in enumerate(lines):
        if line.zone is not Zone.OWN:
            continue
        header = header_length(lines, number)
        length = header or attribution_length(lines, number)
        if not length:
            _mark_lone_introduction(lines, number, earlier)
            if line.zone is Zone.OWN and len(written) < _PREAMBLE_LINES:
                written.append(line)
            continue
        stop = number + length
        assign(lines[top_of_header(lines, number) if header else number : stop], Zone.ATTRIBUTION)
        introduction = _Introduction(bool(header), is_forward(line), _preamble(written))
        # Some put a link to the quoted post between the two.
        below = [each for each in lines[stop : stop + 2] if each.zone is Zone.QUOTE or not is_link(each.text)]
        if below and below[0].zone is Zone.QUOTE and introduction.answer_may_follow:
            continue
        if _parent_is_marked(lines[stop : stop + _SAMPLED_LINES], earlier):
            continue
        if not header and (indented := _indented_length(lines, stop, line)):
            assign(lines[stop : stop + indented], Zone.QUOTE)
            continue
        _mark_pasted(lines[stop:], introduction, mail, earlier)
        return


def _preamble(written: list[Line]) -> str:
    """Without a greeting whose comma promises more."""
    said = (line for line in written if line.zone is Zone.OWN and not is_rule(line))
    return flow(line for line in said if not (line.text.rstrip()[-1] in ",:" and is_greeting(line.text)))[
        :2000
    ]


def _mark_lone_introduction(lines: list[Line], number: int, earlier: Earlier) -> None:
    line = lines[number]
    if is_tracker_line(line):
        line.zone = Zone.DROPPED
    elif line.text.rstrip()[-1] == ":" and is_bare_attribution(line.text):
        # The paragraph below is someone else's. Nothing shows where more of theirs would end.
        line.zone = Zone.ASIDE
        parent = earlier.parent_entry()
        for below in range(number + 1, len(lines)):
            if lines[below].zone is not Zone.OWN or (below > number + 1 and lines[below].gap):
                break
            if is_bare_attribution(lines[below].text):
                break  # it takes the lines below it in its turn
            if not (parent and parent.could_hold(lines[below].text)):  # else it is found as a pasted passage
                lines[below].zone = Zone.ASIDE


def _parent_is_marked(below: list[Line], earlier: Earlier) -> bool:
    """Whether the parent's words come with quote marks here, so that lines without one are new."""
    parent = earlier.parent_entry()
    if not parent or all(line.zone is not Zone.QUOTE for line in below):
        return False
    first = _first_message(below)
    marked = [line for line in first if line.zone is Zone.QUOTE and depth(line) == 1]
    unmarked = [line for line in first if line.zone is not Zone.QUOTE]

    def words_of_parent(lines: list[Line]) -> int:
        return sum(match.length for match in earlier.matches(tokens(flow(lines))) if match.entry is parent)

    return bool(marked) and words_of_parent(marked) > 2 * words_of_parent(unmarked)


def _indented_length(lines: Sequence[Line], start: int, attribution: Line) -> int:
    """Emacs, and some programs' plain copy of HTML, quote by indenting."""
    margin = attribution.text[: len(attribution.text) - len(attribution.text.lstrip())]
    stop = start
    while stop < len(lines) and lines[stop].text.startswith((margin + "  ", margin + "\t")):
        stop += 1
    is_block = stop - start > 1 or (stop < len(lines) and lines[stop].gap)
    return stop - start if is_block else 0


def _mark_pasted(pasted: list[Line], introduction: _Introduction, mail: Mail, earlier: Earlier) -> None:
    first = _first_message(pasted)
    is_silent = not introduction.preamble
    may_lead = is_silent and not introduction.is_header
    parent = earlier.parent_entry()
    answers = None
    # With a message missing between the two, that message's words would look new.
    if parent and mail.references[-1:] in ((), (parent.mail.id,)) and not introduction.is_forward:
        compared = pasted if is_silent or introduction.points_below else first
        answers = find_answers(
            compared[:_COMPARED_LINES], parent, may_lead=may_lead, may_follow=introduction.answer_may_follow
        )
        if answers is None and may_lead:
            return  # the attribution quotes nothing
    doubtful = []
    if answers is None and is_silent and not introduction.is_forward:
        # The author's words are somewhere in here, but nothing shows which they are.
        doubtful = [line for line in first if line.zone in (Zone.OWN, Zone.CODE)]
    assign((line for line in pasted if line.zone is not Zone.DROPPED), Zone.QUOTE)
    for line in pasted[len(first) :]:
        line.is_older = True
    assign(answers or (), Zone.OWN)
    assign(doubtful, Zone.ASIDE)


def _first_message(pasted: list[Line]) -> list[Line]:
    return next(
        (pasted[:number] for number in range(len(pasted)) if introduction_length(pasted, number)), pasted
    )
