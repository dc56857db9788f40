"""The noun phrases of a sentence, exactly as they were written.

Each word gets one letter, and a phrase is a pattern of letters: N noun, A modifier, G gerund, L linking
preposition, D article, X anything else. English words are looked up in a lexicon. In other languages every word
that is no stop word counts as a noun, and a phrase must follow an article or a preposition if those are known.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from digestbot.mail.length import HIRAGANA, UNSPACED
from digestbot.mail.words import terms

MOST_WORDS = 6
MOST_CHARACTERS = 60
_WORDS_READ = 80  # of one sentence

_ARTICLES = {
    "en": "the a an",
    "es": "el la los las un una unos unas este esta mi tu su",
    "de": "der die das den dem des ein eine einen einem einer eines diese dieser dieses mein meine",
    "fr": "le la les un une ce cette ces mon ma",
    "it": "il lo la i gli le un uno una",
    "pt": "o a os as um uma",
    "nl": "de het een",
}
_LINKS = {
    "en": "of for in on and vs vs. versus with without between",
    "es": "de del en con sin para entre",
    "de": "von vom für mit im in ohne zum zur zwischen",
    "fr": "de du des en pour avec sans dans sur entre",
    "it": "di del della dei in per con senza",
    "pt": "de do da dos das em no na para com sem",
    "nl": "van voor met in zonder",
}
# Nouns and modifiers of any conversation, which name no matter of their own.
_VAGUE = frozenset(
    """thing things stuff way ways lot lots bit kind sort case cases example examples point fact reason idea
    ideas time times people guy guys course sense today tomorrow yesterday imho imo btw fwiw afaik iirc ok okay
    yes yeah etc e.g i.e eg ie good great nice little real actual sure right possible able different particular
    certain couple matter opinion question answer sorry wrote""".split()  # noqa: SIM905
)
_BEFORE_A_VERB = frozenset({"i", "we", "you", "they", "he", "she", "it", "who", "to", "not", "just", "also"})

_PHRASE = re.compile(r"(?:GD?)?[AN]*N(?:G|LD?[AGN]*N)?|NG[AN]*N")
_WORD = re.compile(r"(\W*?)([_.]*\w(?:[\w.'’/+:-]*[\w+])?(?:\(\))?)(\W*)")
# Where a phrase ends in a script without spaces: at punctuation, and at any particle but "of".
_PAUSE = re.compile(f"[、。，！？：；（）「」]|(?!の(?![{HIRAGANA}]))[{HIRAGANA}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    terms: tuple[str, ...]
    whole: bool  # false if the words beside it belong to the same name


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    terms: tuple[str, ...] = ()
    kind: str = "X"
    tag: str = ""
    opens: bool = False  # punctuation stands before it
    closes: bool = False


def noun_phrases(sentence: str, language: str) -> Iterator[Phrase]:
    if not sentence.isascii():
        sentence = _PAUSE.sub(", ", sentence)
    words = [_read(chunk, language) for chunk in sentence.split()[:_WORDS_READ]]
    kinds = _in_context(words) if language == "en" else "".join(word.kind for word in words)
    for start, first in enumerate(words):
        before = kinds[start - 1] if start and not (first.opens or words[start - 1].closes) else " "
        if kinds[start] not in "ANG" or (language != "en" and language in _LINKS and before not in "DL"):
            continue
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            last = words[end - 1]
            stops = last.closes or end == len(words) or words[end].opens
            if _PHRASE.fullmatch(kinds, start, end) and (language != "de" or last.text[0].isupper()):
                text = " ".join(word.text for word in words[start:end])
                stems = tuple(term for word in words[start:end] for term in word.terms)
                if len(text) <= (MOST_CHARACTERS // 3 if _UNSPACED.search(text) else MOST_CHARACTERS):
                    yield Phrase(text, stems, whole=before != "N" and (stops or kinds[end] != "N"))
            if stops or last.kind == "X":
                break


def _in_context(words: list[_Word]) -> str:
    """The lexicon knows one part of speech for each word, but "patch" and "test" are nouns and verbs."""
    kinds = []
    for before, word, after in zip([_Word(""), *words], words, [*words[1:], _Word("")], strict=False):
        lower = before.text.lower()
        calls_for_verb = before.tag == "MD" or lower in _BEFORE_A_VERB or lower.endswith(("n't", "'d", "'ll"))
        has_object = not word.closes and (after.kind == "D" or after.tag in ("PRP", "PRP$", "DT"))
        if (
            word.kind == "N"
            and word.text.isalpha()
            and word.text.islower()
            and (calls_for_verb or has_object)
        ):
            kinds.append("X")
        elif word.tag in ("VBN", "VBD") and kinds[-1:] == ["N"]:
            kinds.append("X")
        else:
            kinds.append(word.kind)
    return "".join(kinds)


@lru_cache(maxsize=50_000)
def _read(chunk: str, language: str) -> _Word:
    match = _WORD.fullmatch(chunk) if len(chunk) <= MOST_CHARACTERS and "://" not in chunk else None
    if not match:
        return _Word(chunk, opens=True, closes=True)
    text, lower = match[2], match[2].lower()
    stems = terms(text, language)
    tag = _tag(text) if language == "en" else "NN"
    if lower in _LINKS.get(language, "").split():
        kind = "L"
    elif lower in _ARTICLES.get(language, "").split():
        kind = "D"
    elif not stems or lower in _VAGUE or "'" in text or "’" in text:
        kind = "X"
    else:
        kind = {"NN": "N", "CD": "N", "JJ": "A", "VB": {"VBG": "G", "VBN": "A"}.get(tag, "X")}.get(
            tag[:2], "X"
        )
    return _Word(text, stems, kind, tag, bool(match[1]), bool(match[3]))


def _tag(word: str) -> str:
    # Imported here because most threads have one topic, which needs no phrase.
    from textblob.en import parser

    return str(parser.find_tags([word])[0][1])
