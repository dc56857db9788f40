"""Newman and Blitzer, section 4.1: each sentence's score from its position and its centrality."""

import numpy as np
from scipy.sparse import csr_array

from digestbot.config.thresholds import Thresholds
from digestbot.summarize import plsa
from digestbot.summarize.corpus import Corpus
from digestbot.summarize.matrices import Indices, Vector, centrality
from digestbot.summarize.vectors import ThreadVectors


def sentence_classes(vectors: ThreadVectors, corpus: Corpus, thresholds: Thresholds) -> plsa.Table | None:
    """p(z|s) for each sentence. None where tf.idf is to be used, or the list has no model yet."""
    if thresholds.sentence_vectors != "plsa" or not len(corpus.words):
        return None
    sentences = [sentence.terms for post in vectors.thread.posts for sentence in post.sentences]
    return corpus.fold_in(sentences, thresholds.plsa_iterations)


def intrinsic_scores(
    vectors: ThreadVectors, groups: Indices, classes: plsa.Table | None, thresholds: Thresholds
) -> Vector:
    """alpha * P(s) + (1 - alpha) * S(s). `groups` gives each post's cluster."""
    group = groups[vectors.post_of]
    alpha, beta = thresholds.extract_position_weight, thresholds.extract_subtree_weight
    weight = subtree_weights(vectors.tree.sizes[vectors.post_of], group)
    position = beta * weight + (1 - beta) * np.sqrt(1 / (vectors.positions + 1))
    rows = vectors.sentences if classes is None else csr_array(classes)
    return np.asarray(alpha * position + (1 - alpha) * centrality(rows, group))


def subtree_weights(sizes: Indices, groups: Indices) -> Vector:
    """W(s) = log w(s) / log wmax, and zero in a cluster where nothing has a reply."""
    largest = np.full(groups.max(initial=0) + 1, 2)
    np.maximum.at(largest, groups, sizes)
    return np.asarray(np.log(sizes) / np.log(largest[groups]))
