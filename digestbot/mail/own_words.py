"""Cuts a message down to what its author wrote, and that into sentences. See docs/own-words.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from digestbot.mail.boilerplate import drop_boilerplate
from digestbot.mail.citations import set_citations_aside, without_cited
from digestbot.mail.code import FULL_LINE, VOTE, ends_sentence, mark_code, plain_share
from digestbot.mail.courtesies import is_closing, is_greeting, looks_like_name, name_words, starts_with_name
from digestbot.mail.earlier import SHINGLE, Earlier, tokens
from digestbot.mail.lines import KEPT, UNQUOTED, Line, Zone, join_lines, paragraphs, runs
from digestbot.mail.sentences import passages, split_sentences
from digestbot.mail.signatures import drop_undelimited
from digestbot.mail.sources import trace
from digestbot.mail.words import terms
from digestbot.mail.zones import endings, sort_lines
from digestbot.model.mail import Mail
from digestbot.model.thread import Quote, Sentence

__all__ = ["Earlier", "OwnWords", "derive"]

_BORROWED_SHARE = 0.75
_BORROWED_WORDS = 6  # two people may well both write "That works for me"
_INITIALS = re.compile(r"(?:\W*\w\.)+$")
_CUT_MARK = re.compile(
    r"\W*(?:(?:big )?snip(?:ped|page)?|cut|\w+ (?:deleted|snipped|removed|elided))?\W*$", re.I
)


@dataclass(frozen=True, slots=True)
class OwnWords:
    """The fields of the same names on `Post`."""

    text: str
    sentences: tuple[Sentence, ...]
    quotes: tuple[Quote, ...]


def derive(mail: Mail, earlier: Earlier, boilerplate: frozenset[str], language: str) -> OwnWords:
    """The own words of `mail`, given the thread before it and what `learn_boilerplate` found on its list."""
    lines = classify(mail, earlier, boilerplate)
    sentences: list[Sentence] = []
    quotes = []
    name = name_words(mail.author)
    quoted = runs(lines, {Zone.QUOTE, Zone.ATTRIBUTION})
    last_kept = max(
        (number for number, line in enumerate(lines) if line.zone in (Zone.OWN, Zone.CODE)), default=-1
    )
    start = 0
    for run in [*quoted, slice(len(lines), len(lines))]:
        said = len(sentences)
        for paragraph in _prose_paragraphs(lines[start : run.start]):
            number = sentences[-1].paragraph + 1 if sentences else 0
            for text in _sentences_of(paragraph, language):
                if _says_something(text, name, is_first=len(sentences) == said) and not _is_borrowed(
                    text, mail, earlier
                ):
                    sentences.append(Sentence(text, terms(text, language), number))
        answered = last_kept >= run.stop
        quotes.append(
            trace(
                lines[run],
                earlier,
                language,
                before=len(sentences),
                answered=answered,
                alone=len(quoted) == 1,
            )
        )
        start = run.stop
    return OwnWords(join_lines(lines), tuple(sentences), tuple(filter(None, quotes)))


def classify(mail: Mail, earlier: Earlier, boilerplate: frozenset[str]) -> list[Line]:
    """The lines of the body, each in its final zone."""
    lines = sort_lines(mail, earlier)
    for run in runs(lines, UNQUOTED):
        set_citations_aside(lines[run])
    if boilerplate:
        for region in endings(lines):
            drop_boilerplate(region, mail, boilerplate)
    for region in endings(lines):
        drop_undelimited(region, name_words(mail.author))
    for line in [line for line in lines if line.zone in KEPT][:1]:
        if is_greeting(line.text):
            line.zone = Zone.ASIDE
    for run in runs(lines, {Zone.OWN}):
        for paragraph in paragraphs(lines[run]):
            mark_code(paragraph)
    return lines


def _prose_paragraphs(lines: list[Line]) -> Iterator[list[str]]:
    for run in runs(lines, {Zone.OWN}):
        texts: list[str] = []
        for line in lines[run]:
            # Some programs put a blank line after every wrapped line.
            if texts and line.gap and not _goes_on(texts[-1], line):
                yield texts
                texts = []
            texts.append(line.text)
        yield texts


def _sentences_of(paragraph: list[str], language: str) -> Iterator[str]:
    for passage in passages(paragraph):
        yield from without_cited(split_sentences(passage, language))


def _goes_on(above: str, line: Line) -> bool:
    is_open = FULL_LINE <= len(above) <= 100 and (above.rstrip()[-1].isalpha() or above.rstrip()[-1] == ",")
    return is_open and line.gap == 1 and line.text[0].islower() and not ends_sentence(above)


def _says_something(text: str, name: frozenset[str], *, is_first: bool) -> bool:
    """`is_first`: it opens an answer, where "Agreed" or "Thanks!" may be all that there is to say."""
    if VOTE.match(text):
        return True
    if text[0] == "[" and text[-1] == "]" and not ends_sentence(text[:-1]):
        return False  # a stage direction, such as "[snip long example]"
    if len(text) < 60:
        words = len(text.split())
        if _CUT_MARK.match(text) or is_greeting(text) or (words == 1 and text[-1] == ":"):
            return False
        if is_closing(text) and not (is_first and text[-1] != ","):
            return False
        if not is_first and starts_with_name(text, name) and (words <= 3 or not ends_sentence(text)):
            return False
        is_label = not ends_sentence(text) and (looks_like_name(text) or (text[-1] == "," and words <= 6))
        if is_label and text.isascii() | (" " in text) and not (is_first and words == 1):
            return False
    return plain_share(text)[1] >= 0.4 and not _INITIALS.match(text)


def _is_borrowed(text: str, mail: Mail, earlier: Earlier) -> bool:
    if not earlier:
        return False
    words = tokens(text)
    least = _BORROWED_SHARE * (len(words) - SHINGLE + 1)
    return len(words) >= _BORROWED_WORDS and earlier.borrows(words, mail, least)
