"""What a sentence's place in its thread says about it, whatever its words are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from digestbot.model.summary import Topic
from digestbot.model.thread import Thread
from digestbot.summarize.matrices import Indices, Vector
from digestbot.summarize.people import number_people
from digestbot.summarize.tree import reply_tree


@dataclass(frozen=True, eq=False)
class Layout:
    """Sentences are numbered through the thread. Each array has an entry for each of them."""

    posts: Indices
    people: Indices
    positions: Indices  # in the post
    quoted: Vector  # by how many replies, where a long quote counts for less
    features: Vector  # sentences by features


def lay_out(thread: Thread, topics: Sequence[Topic]) -> Layout:
    tree, count = reply_tree(thread), len(thread.posts)
    lengths = np.array([len(post.sentences) for post in thread.posts])
    starts = np.cumsum(lengths) - lengths
    posts = np.repeat(np.arange(count), lengths)
    positions = np.arange(len(posts)) - starts[posts]
    people = np.array(number_people(thread))

    quoted, answers = np.zeros((2, len(posts) + 1))
    for number, post in enumerate(thread.posts):
        for quote in post.quotes:
            if quote.selective:
                answers[starts[number] + quote.before] += quote.before < len(post.sentences)
                for source in quote.sources:
                    if source.message_id in tree.numbers:
                        quoted[starts[tree.numbers[source.message_id]] + source.index] += (
                            len(quote.sources) ** -0.5
                        )

    topic_share, opens_topic = np.zeros((2, count))
    for topic in topics:
        members = [tree.numbers[one] for one in topic.message_ids]
        topic_share[members] = len(members) / count
        opens_topic[members[:1]] = 1

    of_posts = [
        np.full(count, np.log(count)),
        np.arange(count) == 0,
        np.arange(count) == count - 1,
        np.arange(count) / count,
        np.log1p(np.arange(count)),
        np.log1p(tree.depths),
        np.log1p([len(children) for children in tree.children]),
        tree.sizes / count,
        np.log1p(lengths),
        people == 0,
        np.bincount(people)[people] / count,
        topic_share,
        opens_topic,
    ]
    paragraphs = np.array([s.paragraph for post in thread.posts for s in post.sentences])
    of_sentences = [
        np.log1p(positions),
        positions / lengths[posts],
        positions == lengths[posts] - 1,
        (positions == 0) | (np.diff(paragraphs, prepend=-1) != 0),
        np.log1p(quoted[:-1]),
        answers[:-1] > 0,
    ]
    features = np.vstack([np.array(of_posts, dtype=float)[:, posts], of_sentences]).T
    return Layout(posts, people[posts], positions, quoted[:-1], features)
