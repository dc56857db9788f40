"""Clusters of sentences that say the same: RRCluster1 and RRCluster2 of the paper's section 3.3."""

import numpy as np

from digestbot.summarize.matrices import Indices
from digestbot.summarize.rhetorical.relations import Links, Relation


def cluster_sentences(count: int, links: Links, *, on_overlap: bool) -> Indices:
    """For each of `count` sentences, the centroid of its cluster.

    Each sentence starts as the centroid of the sentences linked to it. Largest first, a cluster then
    absorbs those whose centroids are linked to its own by Identity, Subsumption or Elaboration. A sentence
    stays in the first cluster that takes it. No two centroids are linked after that, so one pass is stable.
    """
    members = _neighbours(count, links, Relation.OVERLAP if on_overlap else Relation.ELABORATION)
    similar = _neighbours(count, links, Relation.ELABORATION)
    # A subsumed sentence waits: many sentences subsume a fragment, which must not stand for them all.
    subsumed = np.isin(np.arange(count), links.targets[links.relations == Relation.SUBSUMPTION])
    sizes = np.array([len(linked) for linked in members])
    centroids: dict[int, int] = {}
    for centroid in np.lexsort((-sizes, subsumed)).tolist():
        if centroid in centroids:
            continue
        for merged in [centroid, *(other for other in similar[centroid] if other not in centroids)]:
            for sentence in (merged, *members[merged]):
                centroids.setdefault(sentence, centroid)
    return np.array([centroids[sentence] for sentence in range(count)], dtype=np.intp)


def _neighbours(count: int, links: Links, weakest: Relation) -> list[list[int]]:
    kept = links.relations <= weakest
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for source, target in zip(links.sources[kept].tolist(), links.targets[kept].tolist(), strict=True):
        neighbours[source].append(target)
        neighbours[target].append(source)
    return neighbours
