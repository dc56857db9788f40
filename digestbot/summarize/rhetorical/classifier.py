"""Names the relation between two sentences, with one linear SVM for each relation (section 3.2)."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from digestbot.summarize.matrices import Indices, Vector
from digestbot.summarize.rhetorical.features import Features, pair_features
from digestbot.summarize.rhetorical.grammar import read_grammar
from digestbot.summarize.rhetorical.relations import DIRECTED, Links, Relation

WEIGHTS = Path(__file__).with_name("weights.npz")

# "bias" has a value for each relation. Each feature's array is indexed by its row, level and relation.
Model = Mapping[str, Vector]


def classify_pairs(
    texts: Sequence[str], first: Indices, second: Indices, language: str, model: Model | None = None
) -> Links:
    """The relation between `texts[first[i]]` and `texts[second[i]]`, for each i.

    Only the texts that stand in a pair are read. A link's source is the one that subsumes, elaborates or
    describes the other, and for the other relations it is the first.
    """
    if not len(first):
        return Links(first, second, np.empty(0, dtype=np.intp))
    features = read_features(texts, first, second, language)
    relations, turned = either_way(features, model or shipped_model())
    return Links(np.where(turned, second, first), np.where(turned, first, second), relations)


def read_features(texts: Sequence[str], first: Indices, second: Indices, language: str) -> Features:
    used, numbers = np.unique(np.concatenate([first, second]), return_inverse=True)
    sentences = [read_grammar(texts[number], language) for number in used.tolist()]
    return pair_features(sentences, numbers[: len(first)], numbers[len(first) :])


def margins(features: Features, model: Model) -> Vector:
    """Pairs by relations: each SVM's verdict on what S1 is to S2. One bin of each feature is set."""
    total = model["bias"]
    for name, rows in features.levels.items():
        for weights, levels in zip(model.get(name, ()), rows, strict=name in model):
            total = total + weights[levels]
    return total


def strongest(by_relation: Vector, opposed: NDArray[np.bool_]) -> Indices:
    """For each row of margins, the strongest relation whose SVM says yes. If none does, the nearest to it."""
    says_yes = by_relation > 0
    relations: Indices = np.where(says_yes.any(axis=1), says_yes.argmax(axis=1), by_relation.argmax(axis=1))
    # A denial has nearly all the words of what it denies. Taken for a repetition, it would be left out.
    relations[opposed & (relations <= Relation.SUBSUMPTION)] = Relation.CHANGE_OF_TOPICS
    return relations


def either_way(features: Features, model: Model) -> tuple[Indices, NDArray[np.bool_]]:
    """Each pair's strongest relation in its two directions, and whether that runs from S2 to S1."""
    forward, backward = margins(features, model), margins(features.turned(), model)
    relations = strongest(np.maximum(forward, backward), features.opposed)
    return relations, np.isin(relations, DIRECTED) & (backward > forward)[
        np.arange(len(relations)), relations
    ]


@cache
def shipped_model() -> Model:
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        return dict(stored)
