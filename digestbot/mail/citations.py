"""Words that an author cites from outside the thread. They stay in the text, and give no sentences."""

import re
from itertools import pairwise

from digestbot.mail.lines import Line, Zone, assign, flow, is_rule, paragraphs

_MARK = re.compile('["“”«»„]')
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|draft|propos\w+)\b")


def set_citations_aside(region: list[Line]) -> None:
    for paragraph in paragraphs(line for line in region if line.zone is Zone.OWN):
        if _is_in_quotation_marks(paragraph):
            assign(paragraph, Zone.ASIDE)
    rules = [number for number, line in enumerate(region) if line.zone is not Zone.CODE and is_rule(line)]
    for start, stop in pairwise(rules):
        if start and _announces(region[start - 1], region[start]) and _closes(region[start], region[stop]):
            assign((line for line in region[start : stop + 1] if line.zone is Zone.OWN), Zone.ASIDE)


def without_cited(sentences: list[str]) -> list[str]:
    """The sentences of one passage, without those that stand wholly between quotation marks."""
    marks = [len(_MARK.findall(sentence)) for sentence in sentences]
    if sum(marks) % 2:
        return sentences  # an inch mark, or a citation whose end is unknown
    own = []
    is_open = False
    for sentence, count in zip(sentences, marks, strict=True):
        opens = is_open or _MARK.match(sentence)
        if not opens or _MARK.search(sentence.rstrip(".)")[:-1], 1):
            own.append(sentence)
        is_open ^= bool(count % 2)
    return own


def _is_in_quotation_marks(paragraph: list[Line]) -> bool:
    if paragraph[0].text.lstrip()[0] not in '"“«„' or paragraph[-1].text.rstrip(" .")[-1:] not in '"”»“':
        return False
    return len(_MARK.findall(flow(paragraph))) == 2


def _announces(line: Line, rule: Line) -> bool:
    """Whether the line promises someone else's text, as neither a heading nor "Here is my draft:" does."""
    text = line.text.strip()
    is_heading = not rule.gap and len(text.split()) <= 3
    return line.zone is Zone.OWN and text[-1] == ":" and not is_heading and not _FIRST_PERSON.search(text)


def _closes(opening: Line, rule: Line) -> bool:
    return rule.text.strip()[:3] == opening.text.strip()[:3]
