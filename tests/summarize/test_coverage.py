import numpy as np
from pytest import approx

from digestbot.summarize.coverage import cover, join, novelty
from digestbot.summarize.wording import Grams

CHANCES, AGAIN = np.array([0.8, 0.2, 0.4]), np.array([0.5, 0.25, 0.5])


def coverage_of(*sentences):
    rows = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    return cover(Grams(np.concatenate(sentences), rows, np.zeros((3, 0))), CHANCES, AGAIN)


def novelty_of(*sentences, lengths, is_clear=lambda row: True):
    """The first sentence has the highest merit."""
    merits = 1 / np.arange(1, len(sentences) + 1)
    return novelty(coverage_of(*sentences), merits, np.array(lengths), is_clear)


def test_each_further_use_of_a_word_is_worth_less():
    assert coverage_of([0, 0, 0, 1], [1]).by_sentence(2) == approx([0.8 + 0.4 + 0.2 + 0.2, 0.2])


def test_a_sentence_loses_what_a_better_one_has_said():
    new = novelty_of([0, 1], [0, 2], [1], lengths=[60, 60, 60])
    assert new == approx([1, (0.4 + 0.4) / (0.8 + 0.4), 0.25], abs=1e-4)


def test_a_sentence_loses_nothing_to_those_taken_after_it():
    assert novelty_of([0], [0], [0], lengths=[10, 10, 10]) == approx([1, 0.5, 0.25], abs=1e-4)


def test_an_unclear_sentence_takes_nothing_from_a_clear_one():
    assert novelty_of([0], [0], lengths=[10, 10], is_clear=lambda row: row == 1) == approx([0.5, 1], abs=1e-4)


def test_a_sentence_too_long_for_a_summary_takes_nothing_from_others():
    assert novelty_of([0], [0], lengths=[101, 10])[1] == 1


def test_joined_kinds_of_grams_keep_apart():
    both = join(coverage_of([0], [1]), coverage_of([2], [0]), (np.array([1, 2]), 3))
    assert both.by_sentence(2) == approx([0.8 + 3 * 0.4, 2 * 0.2 + 3 * 0.8])
    assert len(set(both.grams.tolist())) == 4


def test_few_sentences_of_a_huge_thread_are_read():
    read = []
    novelty_of(*[[0]] * 5000, lengths=[10] * 5000, is_clear=read.append)
    assert 0 < len(read) < 100
