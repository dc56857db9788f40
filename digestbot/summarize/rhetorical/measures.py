"""The similarities of the paper's section 3.2.1, for many pairs of sentences at once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count

import numpy as np

from digestbot.summarize.matrices import Indices, Matrix, Vector, from_cells, pair_products, unit_rows


def count_matrix(bags: Sequence[Sequence[Hashable]]) -> Matrix:
    """A row for each bag, and in it how often the bag holds each item."""
    return _matrix(_owners(bags), _numbered(chain.from_iterable(bags)), len(bags))


def cosine(counts: Matrix, first: Indices, second: Indices) -> Vector:
    return pair_products(unit_rows(counts), first, second)


def overlap(counts: Matrix, first: Indices, second: Indices) -> tuple[Vector, Vector]:
    """The share of the first row's words that are in the second, and the reverse.

    A word matches as often as both have it.
    """
    common, sizes = counts[first].minimum(counts[second]).sum(axis=1), counts.sum(axis=1)
    return ratio(common, sizes[first]), ratio(common, sizes[second])


def longest_common_substring(sentences: Sequence[Sequence[str]], first: Indices, second: Indices) -> Indices:
    """For each pair, the most words that stand in a row in both.

    Round n numbers the runs of n words, and keeps the pairs that share one and the runs that occur twice.
    """
    owners, words = _owners(sentences), _numbered(chain.from_iterable(sentences))
    longest = np.zeros(len(first), dtype=np.intp)
    pairs, ends, runs = np.arange(len(first)), np.arange(len(words)), words
    with_itself = first[first == second]
    goes_on = np.append(owners[1:] == owners[:-1], False)
    while len(pairs) and len(ends):
        counts = _matrix(owners[ends], runs, len(sentences))
        pairs = pairs[pair_products(counts, first[pairs], second[pairs]) > 0]
        longest[pairs] += 1
        in_a_pair = np.zeros(len(sentences), dtype=bool)
        in_a_pair[first[pairs]] = in_a_pair[second[pairs]] = True
        repeated = (np.bincount(runs)[runs] > 1) | np.isin(owners[ends], with_itself)
        kept = goes_on[ends] & in_a_pair[owners[ends]] & repeated
        ends = ends[kept] + 1
        runs = np.unique(runs[kept] * len(words) + words[ends], return_inverse=True)[1]
    return longest


def ratio(top: Vector | Indices, bottom: Vector | Indices) -> Vector:
    """Zero where there is nothing to divide by."""
    quotient: Vector = np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
    return quotient


def _numbered(items: Iterable[Hashable]) -> Indices:
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), dtype=np.intp)


def _owners(bags: Sequence[Sequence[Hashable]]) -> Indices:
    return np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])


def _matrix(rows: Indices, columns: Indices, height: int) -> Matrix:
    return from_cells(rows, columns, None, (height, int(columns.max(initial=0)) + 1))
