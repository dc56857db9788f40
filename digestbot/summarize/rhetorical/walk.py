"""The cluster-based conditional Markov random walk of the paper's section 3.4, after Wan and Yang (2008)."""

import numpy as np

from digestbot.config.rhetorical import RhetoricalThresholds
from digestbot.summarize.matrices import Indices, Matrix, Vector, row_of_cells, sum_rows, unit_rows
from digestbot.summarize.rhetorical.measures import ratio


def cluster_weights(vectors: Matrix, clusters: Indices) -> Vector:
    """For each sentence, pi times omega: its cluster's cosine to the thread, times its own to its cluster."""
    sums = unit_rows(sum_rows(vectors, clusters, len(clusters)))
    whole = vectors.sum(axis=0)
    importance = (sums @ whole)[clusters] / np.linalg.norm(whole)
    # Cell by cell, because a copy of its cluster's vector for each sentence would be quadratic.
    rows = row_of_cells(vectors)
    cells = np.unique(clusters[rows] * vectors.shape[1] + vectors.indices, return_inverse=True)[1]
    weights: Vector = importance * np.bincount(rows, vectors.data * sums.data[cells], len(clusters))
    return weights


def walk(vectors: Matrix, clusters: Indices, thresholds: RhetoricalThresholds) -> Vector:
    """The saliency of each sentence; together they make one. `vectors` has rows of unit length.

    The link from i to j weighs cos(i, j) * (lambda * w[i] + (1 - lambda) * w[j]), with w from
    `cluster_weights`. The matrix of cosines is X @ X.T less its diagonal, so a step multiplies by X.T and
    then by X. That is the walk over all pairs, exactly, at a cost that is linear in the words.
    """
    count = len(clusters)
    if not vectors.nnz:
        return np.ones(count) / max(count, 1)
    weights = cluster_weights(vectors, clusters)
    as_source = thresholds.walk_source_weight * weights
    as_target = weights - as_source
    # Without the words of one sentence alone, a sentence that has no link sums to zero with no rounding.
    shared = vectors[:, np.bincount(vectors.indices, minlength=vectors.shape[1]) > 1]
    transposed, diagonal = shared.T, shared.multiply(shared).sum(axis=1)

    def by_cosines(values: Vector) -> Vector:
        product: Vector = shared @ (transposed @ values) - diagonal * values
        return product

    row_sums = as_source * by_cosines(np.ones(count)) + by_cosines(as_target)
    damping = thresholds.walk_damping
    scores: Vector = np.full(count, 1 / count)
    change = 2.0
    while change >= thresholds.walk_tolerance:
        leaving = ratio(scores, row_sums)
        arriving = by_cosines(leaving * as_source) + as_target * by_cosines(leaving)
        from_empty_rows = scores[row_sums <= 0].sum() / count
        previous, scores = scores, damping * (arriving + from_empty_rows) + (1 - damping) / count
        # Each change is at most `damping` times the last. Saying so ends the walk whatever the rounding.
        change = min(np.abs(scores - previous).sum(), change * damping)
    return scores
