"""A thread's topics: its groups of messages, each with an id, a heading, keywords and an overview."""

from collections.abc import Sequence

from digestbot.config.thresholds import Thresholds
from digestbot.model.summary import Method, Topic
from digestbot.summarize.clustering import cluster_messages
from digestbot.summarize.corpus import Corpus
from digestbot.summarize.identity import topic_ids
from digestbot.summarize.keywords import keywords
from digestbot.summarize.overview import overviews
from digestbot.summarize.quoting import adjusted_vectors
from digestbot.summarize.vectors import ThreadVectors


def find_topics(
    vectors: ThreadVectors, corpus: Corpus, method: Method, thresholds: Thresholds, previous: Sequence[Topic]
) -> tuple[Topic, ...]:
    thread, tree = vectors.thread, vectors.tree
    adjusted = adjusted_vectors(thread, tree, corpus, thresholds)
    clusters = cluster_messages(tree, adjusted, thresholds)
    groups = [tuple(thread.posts[post].id for post in cluster.members) for cluster in clusters]
    ids = topic_ids(groups, previous)
    words = [keywords(vectors, cluster.members, thresholds.topic_keywords) for cluster in clusters]
    titles = [thread.subject] * len(ids)
    return tuple(
        map(Topic, ids, titles, words, groups, overviews(thread, tree, adjusted, clusters, thresholds))
    )
