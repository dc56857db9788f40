"""The default method's topics: the reply tree, cut where the subject or the matter changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from digestbot.config.thresholds import Thresholds
from digestbot.mail.subjects import subject_key
from digestbot.model.mail import Kind
from digestbot.model.summary import Topic
from digestbot.model.thread import Thread
from digestbot.summarize.branches import branch_chances, branch_features, shipped_weights
from digestbot.summarize.cuts import choose_cuts, topic_heads
from digestbot.summarize.matrices import Indices, Matrix
from digestbot.summarize.subjects import new_part, renamed_posts
from digestbot.summarize.tree import ReplyTree


def divide(
    thread: Thread,
    tree: ReplyTree,
    adjusted: Matrix,
    thresholds: Thresholds,
    previous: Sequence[Topic] = (),
    weights: Mapping[str, float] | None = None,
) -> list[list[int]]:
    """The posts of each topic, oldest first. Every post is in one."""
    if len(thread.posts) <= thresholds.topic_renamed_messages:
        return [list(range(len(thread.posts)))]
    named = subject_cuts(thread, tree, thresholds)
    cuts = set(named)
    if len(thread.posts) >= thresholds.topic_split_from:
        chances = branch_chances(branch_features(thread, tree, adjusted), weights or shipped_weights())
        chances[~may_begin_topic(thread, tree, cuts, thresholds)] = 0
        had = {
            message_id: number for number, topic in enumerate(previous) for message_id in topic.message_ids
        }
        earlier = np.array([had.get(post.id, -1) for post in thread.posts])
        cuts = choose_cuts(tree, chances, cuts, earlier, thresholds)
    groups = defaultdict(list)
    for post, head in enumerate(topic_heads(tree, cuts).tolist()):
        groups[named.get(head, head)].append(post)
    return list(groups.values())


def subject_cuts(thread: Thread, tree: ReplyTree, thresholds: Thresholds) -> dict[int, int]:
    """The renamed posts that begin a topic, each with the first post that bears the same subject."""
    renamed = renamed_posts(thread, tree)
    if not renamed:
        return {}
    bearers: dict[str, int] = {}
    first = {
        post: bearers.setdefault(subject_key(new_part(thread.posts[post].subject)), post)
        for post in (tree.root, *renamed)
    }
    sizes = np.bincount([first[head] for head in topic_heads(tree, first).tolist()])

    def is_topic(post: int) -> bool:
        # Each patch of a series has its own subject, so there it takes a discussion to make a topic.
        routine = thread.posts[post].kind is not Kind.POST
        return bool(
            sizes[post] >= (thresholds.topic_min_messages if routine else thresholds.topic_renamed_messages)
        )

    return {post: first[post] for post in renamed if is_topic(first[post]) or first[post] == tree.root}


def may_begin_topic(thread: Thread, tree: ReplyTree, fixed: set[int], thresholds: Thresholds) -> np.ndarray:
    """Whether each post's branch and the rest of its subject's messages are both large enough."""
    heads = topic_heads(tree, fixed)
    whole = np.bincount(heads)[heads]
    branch = _branch_totals(tree, fixed, [1] * len(heads))
    large = np.minimum(branch, whole - branch) >= thresholds.topic_branch_messages
    # Posts of nothing but code or attachments are unlike all the others, yet have no matter to be named by.
    spoken = _branch_totals(tree, fixed, [bool(post.sentences) for post in thread.posts])
    large[tree.root] = False
    return np.asarray(large & (whole >= thresholds.topic_split_from) & (2 * spoken > branch))


def _branch_totals(tree: ReplyTree, cuts: set[int], values: Sequence[int]) -> Indices:
    """The sum of `values` over each subtree, without what is cut off from it."""
    parents = tree.parents.tolist()
    totals = [*values, 0]
    for post in tree.order[::-1].tolist():
        if post not in cuts:
            totals[parents[post]] += totals[post]
    return np.array(totals[:-1], np.intp)
