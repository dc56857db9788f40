"""Cuts a message down to what its author wrote."""

import re
from dataclasses import dataclass

from digestbot.mail.earlier import Earlier
from digestbot.mail.sentences import split_sentences
from digestbot.mail.words import terms
from digestbot.model.mail import Mail
from digestbot.model.thread import Place, Quote, Sentence

__all__ = ["Earlier", "OwnWords", "derive"]


@dataclass(frozen=True, slots=True)
class OwnWords:
    text: str
    sentences: tuple[Sentence, ...]
    quotes: tuple[Quote, ...]


def derive(mail: Mail, earlier: Earlier, boilerplate: frozenset[str], language: str) -> OwnWords:
    body = re.split(r"(?m)^(?:-- ?|_{20,}|-+ ?Original Message ?-+)$", mail.body)[0]
    parent = earlier.posts.get(earlier.parent or "")
    kept: list[str] = []
    sentences: list[Sentence] = []
    quotes: list[Quote] = []
    for number, block in enumerate(re.split(r"\n\s*\n", body)):
        lines = block.split("\n")
        quoted = " ".join(" ".join(x.lstrip("> ") for x in lines if x.startswith(">")).split())
        if quoted and parent:
            places = tuple(Place(parent.id, i) for i, s in enumerate(parent.sentences) if s.text in quoted)
            quotes.append(Quote(places, terms(quoted, language), len(sentences), True))
        own = "\n".join(x for x in lines if not x.startswith(">") and not x.endswith("wrote:"))
        if own.strip():
            kept.append(own)
            if not own.startswith(("  ", "\t")):
                sentences += [Sentence(s, terms(s, language), number) for s in split_sentences(own, language)]
    return OwnWords("\n\n".join(kept), tuple(sentences), tuple(quotes))
