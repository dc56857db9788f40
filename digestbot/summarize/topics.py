"""A thread's topics: its groups of messages, each with an id, a heading, keywords and an overview."""

from collections.abc import Sequence

from digestbot.config.thresholds import Thresholds
from digestbot.model.summary import Method, Topic
from digestbot.summarize.clustering import Cluster, cluster_messages
from digestbot.summarize.corpus import Corpus
from digestbot.summarize.division import divide
from digestbot.summarize.headings import headings
from digestbot.summarize.identity import topic_ids
from digestbot.summarize.keywords import keywords
from digestbot.summarize.overview import overviews
from digestbot.summarize.quoting import adjusted_vectors
from digestbot.summarize.vectors import ThreadVectors


def find_topics(
    vectors: ThreadVectors, corpus: Corpus, method: Method, thresholds: Thresholds, previous: Sequence[Topic]
) -> tuple[Topic, ...]:
    """In the order of their oldest messages. There is at least one."""
    thread, tree = vectors.thread, vectors.tree
    adjusted = adjusted_vectors(thread, tree, corpus, thresholds)
    if method is Method.AUTO:
        clusters = [Cluster(posts) for posts in divide(thread, tree, adjusted, thresholds, previous)]
    else:
        clusters = cluster_messages(tree, adjusted, thresholds)
    groups = [cluster.members for cluster in clusters]
    message_ids = [tuple(thread.posts[post].id for post in group) for group in groups]
    ids = topic_ids(message_ids, previous)
    earlier = {topic.id: topic.heading for topic in previous}
    titles = headings(vectors, groups, [earlier.get(topic_id, "") for topic_id in ids])
    words = [keywords(vectors, group, thresholds.topic_keywords) for group in groups]
    shown = overviews(thread, tree, adjusted, clusters, thresholds)
    return tuple(map(Topic, ids, titles, words, message_ids, shown))
