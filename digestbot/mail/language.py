"""The language of a thread, judged by its prose alone."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import stopwordsiso

from digestbot.mail.code import reads_as_prose
from digestbot.mail.length import count_words
from digestbot.mail.words import stop_words

DEFAULT = "en"

# Frequent in English, and words of no other large European language.
_ENGLISH = frozenset(
    {"the", "and", "that", "this", "with", "you", "it", "not", "are", "be", "from", "but", "would", "what"}
    | {"if", "can", "there", "which", "should", "when", "thanks", "your", "they", "how", "does", "have"}
)
_ENGLISH_SHARE = 0.08  # English prose has about twice this
_SAMPLE_LINES = 120
_FEWEST_WORDS = 5
_FUNCTION_WORD_SHARE = 0.12
# In log likelihood. Without it, short Spanish passes for Galician and terse English for anything.
_HEAD_START = {"en": 12.0, "es": 8.0, "de": 8.0, "fr": 8.0, "pt": 8.0, "it": 8.0, "nl": 8.0, "ru": 8.0}


def detect_language(texts: Sequence[str]) -> str:
    """The ISO 639-1 code for these bodies or own words. English, where there is too little to tell."""
    share = max(8, _SAMPLE_LINES // max(1, len(texts)))
    lines = (line for text in texts for line in islice(_prose_lines(text), share))
    sample = " ".join(islice(lines, _SAMPLE_LINES))
    words = sample.lower().split()
    if count_words(sample) < _FEWEST_WORDS:
        return DEFAULT
    # The model takes 0.7 s and 100 MB to load, which an English list need never pay.
    if sum(word in _ENGLISH for word in words) >= _ENGLISH_SHARE * count_words(sample):
        return DEFAULT
    scores = {
        language: score + _HEAD_START.get(language, 0.0) for language, score in _identifier().rank(sample)
    }
    best: str = max(scores, key=scores.__getitem__)
    # Names and tables can look like any language, but only its prose has its function words.
    is_borne_out = sum(word in stop_words(best) for word in words) >= _FUNCTION_WORD_SHARE * len(words)
    return best if is_borne_out or len(sample.encode("ascii", "ignore")) < len(sample) / 2 else DEFAULT


def _prose_lines(text: str) -> Iterator[str]:
    for line in text[:20_000].splitlines():
        if line.rstrip() == "--":
            return
        if not line.lstrip().startswith((">", "|", "+", "<")) and reads_as_prose(line):
            yield line[:400]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # A language without stop words could not be used, and would only take votes from its neighbours.
    identifier.set_languages(sorted(stopwordsiso.langs() & set(identifier.nb_classes)))
    return identifier
