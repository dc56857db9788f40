"""The language of a thread, judged by its prose alone."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from digestbot.mail.length import count_words

DEFAULT = "en"

# Frequent in English, and words of no other large European language.
_ENGLISH = frozenset(
    {"the", "and", "that", "this", "with", "you", "it", "not", "are", "be", "from", "but", "would", "what"}
    | {"if", "can", "there", "which", "should", "when", "thanks", "your", "they", "how", "does", "have"}
)
_ENGLISH_SHARE = 0.08  # English prose has about twice this
_SAMPLE_LINES = 120
_FEWEST_WORDS = 5
_LEAST_LEAD = 12.0  # in log likelihood over English; a few names or identifiers give less
_NOT_PROSE = re.compile(r"[={}<>|\\_@]|://|^\s*[-+#$]")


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
    scores = dict(_identifier().rank(sample))
    best: str = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores[DEFAULT] >= _LEAST_LEAD else DEFAULT


def _prose_lines(text: str) -> Iterator[str]:
    for line in text[:20_000].splitlines():
        if line.rstrip() == "--":
            return
        if count_words(line) >= 3 and not _NOT_PROSE.search(line):
            yield line[:400]


@cache
def _identifier() -> Any:
    import stopwordsiso
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # A language without stop words could not be used, and would only take votes from its neighbours.
    identifier.set_languages(sorted(stopwordsiso.langs() & set(identifier.nb_classes)))
    return identifier
