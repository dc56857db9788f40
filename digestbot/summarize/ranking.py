"""The default method's score for each sentence, learned from summaries that people wrote.

One network estimates how likely each word of the thread is to turn up in such a summary, and a second does
so for each pair of words. A third weighs a sentence's share of those against its place in the thread.
In a long thread, a sentence then loses what better ones have already said (`coverage.py`).
The cost is that of sorting the thread's words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from digestbot.config.thresholds import Thresholds
from digestbot.model.summary import Topic
from digestbot.model.thread import Thread
from digestbot.summarize.clarity import SLIGHT, is_question, judge
from digestbot.summarize.corpus import Corpus
from digestbot.summarize.coverage import Coverage, cover, join, novelty
from digestbot.summarize.layout import Layout, lay_out
from digestbot.summarize.matrices import Indices, Vector
from digestbot.summarize.network import Network
from digestbot.summarize.wording import Wording, read_wording

WEIGHTS = Path(__file__).with_name("ranking.npz")
# Scores stay positive, since selection multiplies them.
_LOWEST_SCORE = 0.01
_SHARE_WEIGHTS = np.array([0.25, 0.45, 0.3])  # of words, terms and pairs
# What a match of each kind counts for against repetition.
_STOP_WORD, _TERM, _PAIR = 1, 3, 3
# With fewer sentences, the clear ones hardly fill a summary, and there is little to choose between.
_LONG_THREAD = 50
_LEAST_CLEAR = SLIGHT * SLIGHT
_NETWORKS = ("words", "pairs", "sentences")


@dataclass(frozen=True, eq=False)
class Ranker:
    words: Network
    pairs: Network
    sentences: Network
    again: Vector  # the chance that a summary repeats a word, if its first use was most unlikely or certain

    def score(self, thread: Thread, layout: Layout, wording: Wording) -> tuple[tuple[float, ...], ...]:
        texts = texts_of(thread)
        words, pairs = expected_matches(wording, self.words, self.pairs, self.again)
        shares = expected_shares(texts, wording, words, pairs)
        weighed = self.sentences(sentence_features(texts, layout, wording, shares))
        # The third network has the least to learn from, and its mean with the plain shares is steadier.
        merits = (np.maximum(weighed, 0) + _SHARE_WEIGHTS @ _against_the_mean(shares)) / 2
        if len(texts) >= _LONG_THREAD:
            both = join(words, pairs, (np.where(wording.is_term[words.grams], _TERM, _STOP_WORD), _PAIR))
            new = novelty(
                both, merits, _lengths(texts, wording), lambda row: _stands_alone(texts[row], thread.language)
            )
            merits *= new / (new.mean() + 1e-6)
        scores = iter(np.maximum(merits, _LOWEST_SCORE).round(4).tolist())
        return tuple(tuple(islice(scores, len(post.sentences))) for post in thread.posts)

    def save(self, path: Path) -> None:
        arrays = {"again": self.again}
        for name in _NETWORKS:
            arrays |= getattr(self, name).to_arrays(name)
        np.savez_compressed(path, allow_pickle=False, **arrays)


def score_sentences(
    thread: Thread, topics: Sequence[Topic], corpus: Corpus, thresholds: Thresholds
) -> tuple[tuple[float, ...], ...]:
    """For each post, for each sentence, a positive score. An ordinary sentence has about 1."""
    if not any(post.sentences for post in thread.posts):
        return ((),) * len(thread.posts)
    layout = lay_out(thread, topics)
    return shipped_ranker().score(thread, layout, read_wording(thread, layout, corpus))


@cache
def shipped_ranker() -> Ranker:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        words, pairs, sentences = (Network.from_arrays(arrays, name) for name in _NETWORKS)
        return Ranker(words, pairs, sentences, arrays["again"])


def texts_of(thread: Thread) -> list[str]:
    return [sentence.text for post in thread.posts for sentence in post.sentences]


def pair_features(wording: Wording, word_chances: Vector) -> Vector:
    return np.hstack([wording.pairs.features, np.log(word_chances[wording.halves.T] + 1e-4)])


def expected_matches(
    wording: Wording, words: Network, pairs: Network, again: Vector
) -> tuple[Coverage, Coverage]:
    """Of the words, and of the pairs."""
    word_chances = words.probabilities(wording.words.features)
    pair_chances = pairs.probabilities(pair_features(wording, word_chances))
    return (
        cover(wording.words, word_chances, np.interp(word_chances, (0, 1), again)),
        cover(wording.pairs, pair_chances, np.interp(pair_chances, (0, 1), again)),
    )


def expected_shares(texts: Sequence[str], wording: Wording, words: Coverage, pairs: Coverage) -> Vector:
    """How much of each sentence a person's summary would hold: rows for its words, terms and pairs.

    These are shares of its length, since words are what a summary has to spend.
    """
    count = len(texts)
    terms = words.by_sentence(count, wording.is_term[words.grams])
    expected = np.array([words.by_sentence(count), terms, pairs.by_sentence(count)])
    return expected / (_lengths(texts, wording) + 1)


def sentence_features(texts: Sequence[str], layout: Layout, wording: Wording, shares: Vector) -> Vector:
    lengths, relative = _lengths(texts, wording), _against_the_mean(shares)
    of_post = np.bincount(layout.posts, relative[1])[layout.posts] / np.bincount(layout.posts)[layout.posts]
    kinds = [
        np.bincount(wording.words.rows, kind[wording.words.uses], len(texts)) / lengths
        for kind in (wording.is_term, wording.is_light, wording.is_personal)
    ]
    endings = np.array([(is_question(text), text.endswith(".")) for text in texts], dtype=float)
    return np.hstack(
        [layout.features, np.vstack([shares, relative, of_post, kinds, np.log(lengths)]).T, endings]
    )


def _stands_alone(text: str, language: str) -> bool:
    clarity = judge(text, language)
    return clarity.worth >= _LEAST_CLEAR and not clarity.leans


def _lengths(texts: Sequence[str], wording: Wording) -> Indices:
    spaced = [text.count(" ") + 1 for text in texts]
    return np.maximum(spaced, np.bincount(wording.words.rows, minlength=len(spaced)))


def _against_the_mean(shares: Vector) -> Vector:
    return np.asarray(shares / (shares.mean(axis=1, keepdims=True) + 1e-6))
