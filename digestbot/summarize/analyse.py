"""All that is worked out about a thread before any reader asks for it."""

import numpy as np

from digestbot.config.thresholds import Thresholds
from digestbot.model.summary import Analysis, Method, Topic
from digestbot.model.thread import Thread
from digestbot.summarize.corpus import Corpus
from digestbot.summarize.matrices import centrality
from digestbot.summarize.vectors import vectorize


def analyse(
    thread: Thread, corpus: Corpus, method: Method, thresholds: Thresholds, previous: Analysis | None = None
) -> Analysis:
    vectors = vectorize(thread, corpus)
    topics = (Topic(1, thread.subject, (), tuple(post.id for post in thread.posts)),)
    scores = centrality(vectors.sentences, np.zeros_like(vectors.post_of))
    return Analysis(method, topics, vectors.by_post(scores))
