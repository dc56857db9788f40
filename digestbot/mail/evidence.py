"""What the text of two messages says about whether one answers the other."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from digestbot.mail.language import detect_language
from digestbot.mail.own_words import Earlier, derive
from digestbot.mail.shingles import tokens, word_runs
from digestbot.mail.subjects import bare_subject, has_reply_prefix, subject_key
from digestbot.mail.words import terms
from digestbot.model.mail import Kind, Mail

_READ_CHARACTERS = 20_000
_RUN = 5  # words in a row that make a quote
_QUOTED_WORDS = 80  # further down come the signatures and footers, which unrelated posts share
_MARKED_LINE = re.compile(r"^[ \t]*+\w{0,4}+[>|](.*)", re.M)
_QUOTE_BELOW = re.compile(
    r"^(?:Subject|Betreff|Asunto|Objet|Oggetto) ?: .*|(?:wrote|writes|schrieb.{0,80}|escribió|a écrit) ?:$",
    re.M,
)
_SIGNATURE = re.compile(r"^(?>> ?)*+(?:-- ?|_{20,})$", re.M)
_RENAMED = re.compile(r"\b(?:was|war|era|était)\b ?(?::|re\b)|[(\[]was\b", re.I)
_FEWEST_TERMS = 4
_FEWEST_SHARED = 3
_SHORTEST_QUOTE = 8  # characters
_SOON = timedelta(days=2)

Runs = set[tuple[str, ...]]


def _runs(text: str, most: int | None = None) -> Runs:
    # Plain-text copies of HTML put underscores around emphasis, and rules are drawn with them.
    return set(islice(word_runs(tokens(text.replace("_", " ")), _RUN), most))


def quoted_runs(mail: Mail) -> Runs:
    """The runs of words at the start of what a message quotes directly."""
    body = mail.body[:_READ_CHARACTERS]
    marked = [line for line in _MARKED_LINE.findall(body) if not line.lstrip().startswith(">")]
    if marked:
        quoted = "\n".join(line.removeprefix(" ") for line in marked)
    else:
        quoted = body[below.end() :] if (below := _QUOTE_BELOW.search(body)) else ""
    return _runs(_SIGNATURE.split(quoted, 1)[0], _QUOTED_WORDS)


def written_runs(mail: Mail) -> Runs:
    """The runs of words that a message does not mark as quoted."""
    body = _MARKED_LINE.sub("", mail.body[:_READ_CHARACTERS])
    return _runs(_SIGNATURE.split(body, 1)[0].partition("Original Message")[0])


def is_new_question(mail: Mail, parent: Mail, boilerplate: frozenset[str], overlap: float) -> bool:
    """Whether Reply was pressed only for the list's address: new subject, nothing quoted or shared."""
    if mail.subject == parent.subject or mail.kind is not Kind.POST or parent.kind.hidden:
        return False
    new, old = subject_key(mail.subject), subject_key(parent.subject)
    if not new or not old or new in old or old in new or _RENAMED.search(mail.subject):
        return False
    if has_reply_prefix(mail.subject) and "?" not in mail.body + mail.subject:
        return False
    if quoted_runs(mail) & _runs(parent.body[:_READ_CHARACTERS]):
        return False
    marked = _MARKED_LINE.findall(mail.body[:_READ_CHARACTERS])[:20]
    if any(line.strip() in parent.body[:_READ_CHARACTERS] for line in marked if len(line) > _SHORTEST_QUOTE):
        return False
    language = detect_language([mail.body, parent.body])
    new_subject, old_subject = (_subject_terms(one, language) for one in (mail, parent))
    if 2 * len(new_subject & old_subject) >= min(len(new_subject), len(old_subject)) > 0:
        return False
    if 2 * len(new_subject.intersection(terms(parent.body[:_READ_CHARACTERS], language))) > len(new_subject):
        return False
    asked = new_subject | _own_terms(mail, boilerplate, language)
    shared = asked & (old_subject | _own_terms(parent, boilerplate, language))
    return len(asked) >= _FEWEST_TERMS and len(shared) < overlap * len(asked)


def is_unmarked_answer(
    mail: Mail, post: Mail, latest: Mail, boilerplate: frozenset[str], overlap: float
) -> bool:
    """Whether a message with the subject of `post` answers it, though it has no "Re:", header or quote.

    It must come soon after the `latest` message under that subject, which must be too exact for chance. It
    must be from someone else than `post`, and about the same things.
    """
    if mail.date - latest.date > _SOON or mail.author == post.author or post.kind is not Kind.POST:
        return False
    language = detect_language([mail.body, post.body])
    subject = _subject_terms(post, language)
    if len(subject) < 2 or len(bare_subject(post.subject).split()) < 3:
        return False
    answer = _own_terms(mail, boilerplate, language)
    shared = answer & (subject | _own_terms(post, boilerplate, language))
    return len(shared) >= max(_FEWEST_SHARED, overlap * len(answer))


def _subject_terms(mail: Mail, language: str) -> set[str]:
    return set(terms(bare_subject(mail.subject), language))


def _own_terms(mail: Mail, boilerplate: frozenset[str], language: str) -> set[str]:
    opening = replace(mail, body=mail.body[:_READ_CHARACTERS])
    return set(terms(derive(opening, Earlier(), boilerplate, language).text, language))
