"""What a sentence adds to a summary that already holds the better ones.

People's summaries repeat "the" and the name of the matter, and say most other things once. So each further
use of a word or pair (a gram) is worth less than the one before, and far less if it was unlikely at all.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from digestbot.summarize.matrices import Indices, Vector
from digestbot.summarize.wording import Grams

_TRIAL_WORDS, _SHORTEST_SENTENCE = 100, 6
# A trial summary reads no more sentences than this, so a long thread costs linear time.
_MOST_READ = 60


@dataclass(frozen=True, eq=False)
class Coverage:
    """Each array has an entry for each distinct gram of each sentence."""

    rows: Indices
    grams: Indices
    expected: Vector  # how many of the sentence's uses of the gram a person's summary would match
    fading: Vector  # what those uses leave of the worth of further ones

    def by_sentence(self, sentences: int, weights: Vector | float = 1.0) -> Vector:
        return np.bincount(self.rows, self.expected * weights, sentences).astype(np.float64)


def cover(grams: Grams, chances: Vector, again: Vector) -> Coverage:
    """A summary has each gram with its chance, and after each use has it once more with that of `again`."""
    codes, counts = np.unique(grams.rows * len(chances) + grams.uses, return_counts=True)
    rows, numbers = np.divmod(codes, max(1, len(chances)))
    fading = again[numbers] ** counts
    return Coverage(rows, numbers, (chances / (1 - again))[numbers] * (1 - fading), fading)


def join(first: Coverage, second: Coverage, weights: tuple[Vector, float]) -> Coverage:
    """Two kinds of grams as one, each with its weight."""
    return Coverage(
        np.concatenate([first.rows, second.rows]),
        np.concatenate([first.grams, second.grams + first.grams.max(initial=0) + 1]),
        np.concatenate([first.expected * weights[0], second.expected * weights[1]]),
        np.concatenate([first.fading, second.fading]),
    )


def novelty(coverage: Coverage, merits: Vector, lengths: Indices, is_clear: Callable[[int], bool]) -> Vector:
    """The share of each sentence's worth that is left beside a trial summary of the best clear sentences.

    A sentence of that summary is measured against those that were taken before it.
    """
    count = len(merits)
    whole = coverage.by_sentence(count) + 1e-6
    worth_left = np.ones(coverage.grams.max(initial=0) + 1)
    new, words_left = np.ones(count), _TRIAL_WORDS
    is_taken = np.zeros(count, bool)
    offers = free = merits * (lengths >= _SHORTEST_SENTENCE) * (lengths <= words_left)
    for _ in range(_MOST_READ):
        best = int(offers.argmax())
        if offers[best] <= 0:
            break
        offers[best] = free[best] = 0
        if is_clear(best):
            is_taken[best] = True
            words_left -= int(lengths[best])
            own = coverage.rows == best
            worth_left[coverage.grams[own]] *= coverage.fading[own]
            new = np.where(is_taken, new, coverage.by_sentence(count, worth_left[coverage.grams]) / whole)
            offers = free * new * (lengths <= words_left)
    return new
