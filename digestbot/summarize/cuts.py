"""Where to cut a reply tree, given each reply's chance of having begun a new topic.

Which reply began one is rarely certain. So the cuts are chosen to serve all the likely branches at once.
They maximize the sum, over the branches, of each one's chance times its F1 with the topic that matches it
best. From that is taken a cost for each cut, and one for the posts that would leave the topic that they had.
The search sees a bounded number of branches, so its time is linear in the thread.
"""

from collections.abc import Collection
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from digestbot.config.thresholds import Thresholds
from digestbot.summarize.matrices import Indices, Vector
from digestbot.summarize.tree import ReplyTree

MOST_BRANCHES = 40
MOST_NESTED = 120


def topic_heads(tree: ReplyTree, cuts: Collection[int]) -> Indices:
    """For each post, the nearest of `cuts` at or above it, or the root if there is none."""
    parents = tree.parents.tolist()
    found = [tree.root] * (len(parents) + 1)
    for post in tree.order.tolist():
        found[post] = post if post in cuts else found[parents[post]]
    return np.array(found[:-1])


def choose_cuts(
    tree: ReplyTree, chances: Vector, fixed: set[int], earlier: Indices, thresholds: Thresholds
) -> set[int]:
    """The posts that begin a topic, `fixed` among them. `earlier` is each post's last topic, or -1."""
    above = earlier[np.where(tree.parents < 0, tree.root, tree.parents)]
    was_cut = (earlier >= 0) & (above >= 0) & (earlier != above)
    ranked = np.lexsort((-chances, ~was_cut))
    free = [post for post in ranked[(was_cut | (chances > 0))[ranked]].tolist() if post not in fixed]
    if not (free := free[:MOST_BRANCHES]):
        return fixed
    search = _Search(tree, free, chances[free], fixed, earlier, thresholds)
    chosen = search.climb(was_cut[free])
    return fixed | {post for post, cut in zip(free, chosen, strict=True) if cut}


def likely_branches(holds: NDArray[np.intp], chances: Vector, smallest: int) -> tuple[Vector, Vector]:
    """Each branch whole, and without a branch inside it that may in turn have changed the topic.

    `holds[a, p]` is how many posts of piece p lie in branch a, which starts with piece a. A branch's
    chance is shared among its forms.
    """
    sizes = holds.sum(axis=1)
    nested = (holds[:, : len(holds)] > 0) & (sizes[:, None] - sizes >= smallest)
    outer, inner = np.nonzero(nested)
    likeliest = np.argsort(-chances[outer] * chances[inner], kind="stable")[:MOST_NESTED]
    outer, inner = outer[likeliest], inner[likeliest]
    whole = chances / (1 + np.bincount(outer, chances[inner], len(holds)))
    forms = np.vstack([holds, holds[outer] - holds[inner]]).astype(np.float64)
    return forms, np.concatenate([whole, whole[outer] * chances[inner]])


class _Search:
    """The tree, shrunk to the pieces between the places where it may be cut."""

    def __init__(
        self,
        tree: ReplyTree,
        free: list[int],
        chances: Vector,
        fixed: set[int],
        earlier: Indices,
        thresholds: Thresholds,
    ):
        self.thresholds = thresholds
        settled = topic_heads(tree, fixed)
        heads = np.array(list(dict.fromkeys([*free, *settled[free].tolist()])))
        in_piece = topic_heads(tree, fixed.union(free))[:, None] == heads
        self.sizes = in_piece.sum(axis=0)
        self.uncut_sizes = np.bincount(settled)[settled[heads]]
        had = np.unique(earlier[(earlier >= 0) & in_piece.any(axis=1)])
        self.earlier = (earlier == had[:, None]).astype(np.float64) @ in_piece

        starts = tree.places[heads]
        ends = np.where(heads == tree.root, len(settled), starts + tree.sizes[heads])
        # above[a, b]: piece b is piece a or hangs below it, and no fixed cut lies between them.
        above = (starts[:, None] <= starts) & (starts < ends[:, None])
        above &= settled[heads][:, None] == settled[heads]
        # Of the pieces above one piece, the nearest comes last in depth-first order.
        self.nearness = np.where(above, starts[:, None] + 1, 0).T
        holds = (above * self.sizes)[: len(free)]
        self.branches, self.chances = likely_branches(holds, chances, thresholds.topic_branch_messages)

    def climb(self, cuts: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Makes or undoes the cut that gains most, or else moves one, until nothing gains."""
        flips = np.eye(len(cuts), dtype=bool)
        while True:
            moves = (cuts ^ flips[cut] ^ flips[~cuts] for cut in np.flatnonzero(cuts))
            for changes in chain([cuts ^ flips], moves):
                if best := np.argmax(self.values(np.vstack([cuts, changes])).round(9)):
                    cuts = changes[best - 1]
                    break
            else:
                return cuts

    def values(self, options: NDArray[np.bool_]) -> Vector:
        """The worth of each row of cuts."""
        is_head = np.ones((len(options), len(self.sizes)), bool)
        is_head[:, : options.shape[1]] = options
        head_of = (is_head[:, None, :] * self.nearness).argmax(axis=2)
        topic_of = np.take_along_axis(is_head.cumsum(axis=1) - 1, head_of, axis=1)
        # Options by topics by pieces.
        topics = (topic_of[:, None, :] == np.arange(topic_of.max() + 1)[:, None]).astype(np.float64)
        sizes = topics @ self.sizes
        f1 = 2 * (topics @ self.branches.T) / (self.branches.sum(axis=1) + sizes[:, :, None])
        worth = f1.max(axis=1) @ self.chances - self.thresholds.topic_cost * options.sum(axis=1)
        if len(self.earlier):
            shared = topics @ self.earlier.T
            kept = np.minimum(shared.max(axis=1).sum(axis=1), shared.max(axis=2).sum(axis=1))
            worth += self.thresholds.topic_loyalty * kept / self.earlier.sum()
        # A topic that the fixed cuts have left small may stay so.
        smallest = np.minimum(self.thresholds.topic_min_messages, self.uncut_sizes)
        too_small = np.take_along_axis(sizes, topic_of, axis=1) < smallest
        # No gain makes up for a topic that is too small, but a division that has some can still shed them.
        return np.asarray(worth - 1000 * too_small.sum(axis=1))
