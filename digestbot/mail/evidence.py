"""What the text of two messages says about whether one answers the other."""

import re
from itertools import islice

from digestbot.mail.language import detect_language
from digestbot.mail.own_words import Earlier, derive
from digestbot.mail.subjects import bare_subject, has_reply_prefix, subject_key
from digestbot.mail.words import terms
from digestbot.model.mail import Kind, Mail

_READ_CHARACTERS = 20_000
_RUN = 5  # words in a row that make a quote
_QUOTED_WORDS = 80  # further down come the signatures and footers, which unrelated posts share
_WORD = re.compile(r"[^\W_]+")
_MARKED_LINE = re.compile(r"^[ \t]*+\w{0,4}+[>|](.*)", re.M)
_QUOTE_BELOW = re.compile(
    r"^(?:Subject|Betreff|Asunto|Objet|Oggetto) ?: .*|(?:wrote|writes|schrieb.{0,80}|escribió|a écrit) ?:$",
    re.M,
)
_SIGNATURE = re.compile(r"^(?:> ?)*+(?:-- ?|_{20,})$", re.M)
_RENAMED = re.compile(r"\b(?:was|war|era|était|wasRe)\b ?(?::|re\b)|[(\[]was\b", re.I)
_FEWEST_TERMS = 4

Runs = set[tuple[str, ...]]


def _runs(text: str, most: int | None = None) -> Runs:
    words = _WORD.findall(text.lower())
    return set(islice(zip(*(words[start:] for start in range(_RUN)), strict=False), most))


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
    """Whether its author pressed Reply only to get the list's address: new subject, nothing quoted or shared."""
    if mail.subject == parent.subject or mail.kind is not Kind.POST or parent.kind.hidden:
        return False
    new, old = subject_key(mail.subject), subject_key(parent.subject)
    if not new or not old or new in old or old in new or _RENAMED.search(mail.subject):
        return False
    if has_reply_prefix(mail.subject) and "?" not in mail.body + mail.subject:
        return False
    if quoted_runs(mail) & _runs(parent.body[:_READ_CHARACTERS]):
        return False
    language = detect_language([mail.body, parent.body])
    new_subject, old_subject = (set(terms(bare_subject(m.subject), language)) for m in (mail, parent))
    if 2 * len(new_subject & old_subject) >= min(len(new_subject), len(old_subject)) > 0:
        return False
    own, said = (derive(m, Earlier(), boilerplate, language) for m in (mail, parent))
    if any(
        mail_line.strip() in parent.body
        for mail_line in _MARKED_LINE.findall(mail.body)[:20]
        if len(mail_line) > 8
    ):
        return False
    asked = new_subject.union(*(sentence.terms for sentence in own.sentences))
    shared = asked & old_subject.union(terms(said.text[:_READ_CHARACTERS], language))
    return len(asked) >= _FEWEST_TERMS and len(shared) < overlap * len(asked)
