"""Summaries by other means. Each starts from digestbot's sentences, so only the choice of them differs."""

import re
from collections.abc import Iterable

import numpy as np
from nltk.stem.snowball import SnowballStemmer
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from benchmarks.gold import SUMMARY_WORDS
from digestbot.model.thread import Thread

# About as many sentences as fill a summary.
CLUSTERS = 5


class Words:
    """sumy's own tokenizer needs a download."""

    def to_words(self, text: str) -> list[str]:
        return re.findall(r"[^\W\d_]+(?:['-][^\W\d_]+)*", text)


def first_words(thread: Thread) -> str:
    return " ".join(_texts(thread))


def lexrank(thread: Thread) -> str:
    summarizer = LexRankSummarizer(SnowballStemmer("english").stem)
    summarizer.stop_words = get_stop_words("english")
    texts = _texts(thread)
    document = ObjectDocumentModel([Paragraph([Sentence(text, Words()) for text in texts])])

    def enough(ranked):
        return ranked[: len(_fill(str(one.sentence) for one in ranked))]

    return " ".join(map(str, summarizer(document, enough)))


def k_means(thread: Thread) -> str:
    """The sentence nearest to the centre of each cluster, largest first, and then the next nearest."""
    texts = _texts(thread)
    rows = TfidfVectorizer(analyzer=list).fit_transform(
        s.terms for post in thread.posts for s in post.sentences
    )
    model = KMeans(min(CLUSTERS, len(texts)), n_init=3, random_state=0).fit(rows)
    likeness = (rows @ model.cluster_centers_.T)[np.arange(len(texts)), model.labels_]
    sizes = np.bincount(model.labels_)
    turns = [
        (turn, -sizes[cluster], row)
        for cluster in range(len(sizes))
        for turn, row in enumerate(
            sorted(np.flatnonzero(model.labels_ == cluster), key=lambda row: -likeness[row])
        )
    ]
    return " ".join(_fill(texts[row] for *_, row in sorted(turns)))


def _texts(thread: Thread) -> list[str]:
    return [sentence.text for post in thread.posts for sentence in post.sentences]


def _fill(ranked: Iterable[str]) -> list[str]:
    """The last sentence may run over: scoring cuts it, which spares a peer any unused words."""
    chosen, words = [], 0
    for text in ranked:
        if words >= SUMMARY_WORDS:
            break
        chosen.append(text)
        words += len(text.split())
    return chosen
