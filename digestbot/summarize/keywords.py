"""Newman and Blitzer, section 3: a topic's most frequent idf-weighted words, spelt as people spelt them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from digestbot.mail.words import stemmed_words
from digestbot.summarize.vectors import ThreadVectors

# A keyword is spelt as it is most often among its first so many uses.
SPELLINGS = 3


def keywords(vectors: ThreadVectors, members: Sequence[int], count: int) -> tuple[str, ...]:
    sentences = [sentence for post in members for sentence in vectors.thread.posts[post].sentences]
    # A bare number says nothing, and may be a piece of a longer one.
    used = Counter(term for sentence in sentences for term in sentence.terms if not term.isdigit())
    terms = list(used)
    weights = np.fromiter(used.values(), float) * vectors.idf[[vectors.columns[term] for term in terms]]
    spellings: dict[str, list[str]] = {terms[i]: [] for i in np.argsort(-weights, kind="stable")[:count]}
    wanted = set(spellings)
    for sentence in sentences:
        if not wanted.isdisjoint(sentence.terms):
            for word, stem in stemmed_words(sentence.text, vectors.thread.language):
                if stem in wanted:
                    spellings[stem].append(word)
                    if len(spellings[stem]) == SPELLINGS:
                        wanted.remove(stem)
    return tuple(max(words, key=words.count) for words in spellings.values() if words)
