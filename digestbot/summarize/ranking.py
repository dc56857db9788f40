"""The default method's score for each sentence."""

from collections import Counter
from collections.abc import Sequence

from digestbot.config.thresholds import Thresholds
from digestbot.model.summary import Topic
from digestbot.model.thread import Thread
from digestbot.summarize.corpus import Corpus


def score_sentences(
    thread: Thread, topics: Sequence[Topic], corpus: Corpus, thresholds: Thresholds
) -> tuple[tuple[float, ...], ...]:
    """For each post, for each sentence, the mean share of the posts that use its terms."""
    spread = Counter(term for post in thread.posts for term in {t for s in post.sentences for t in s.terms})
    return tuple(
        tuple(
            sum(spread[t] for t in set(s.terms)) / len(thread.posts) / (len(s.terms) + 3)
            for s in post.sentences
        )
        for post in thread.posts
    )
