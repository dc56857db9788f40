"""A thread's words and pairs of words, and how each is spread over the thread.

No feature names a word, so what is learned from one list carries over to other lists and languages.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from digestbot.mail.words import stemmed_words, terms
from digestbot.model.thread import Thread
from digestbot.summarize.corpus import Corpus
from digestbot.summarize.cues import cues_for
from digestbot.summarize.layout import Layout
from digestbot.summarize.matrices import Indices, Vector

# Rarity is measured as if the list had at least this many messages, so a small corpus makes no word common.
_FEWEST_MESSAGES = 1000


@dataclass(frozen=True, eq=False)
class Grams:
    """The words of a thread, or its pairs of words. Each distinct one has a number."""

    uses: Indices  # the number of each one in the text, in order
    rows: Indices  # the sentence of each use
    features: Vector  # distinct ones by features

    def sum_by_sentence(self, values: Vector, sentences: int) -> Vector:
        """Adds up a value for each distinct gram of each sentence."""
        rows, grams = np.divmod(np.unique(self.rows * len(values) + self.uses), max(1, len(values)))
        return np.bincount(rows, values[grams], sentences).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Wording:
    keys: list[str]  # each word's stem, or a stop word itself
    is_term: Vector  # for each word: 0 for a stop word
    is_light: Vector
    is_personal: Vector
    words: Grams
    pairs: Grams
    halves: Indices  # the first word of each pair, and the second


def read_wording(thread: Thread, layout: Layout, corpus: Corpus) -> Wording:
    """Words with one stem count as one."""
    language, cues = thread.language, cues_for(thread.language)
    sentences = [stemmed_words(s.text, language) for post in thread.posts for s in post.sentences]
    written = list(chain.from_iterable(sentences))
    rows = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    numbers: dict[str, int] = {}
    number_of = {
        (word, stem): numbers.setdefault(stem or word.lower(), len(numbers))
        for word, stem in dict.fromkeys(written)
    }
    uses = np.fromiter(map(number_of.__getitem__, written), np.intp, len(written))
    first = [written[use] for use in np.unique(uses, return_index=True)[1].tolist()]

    subject = set(terms(thread.subject, language))
    names = {name.lower() for post in thread.posts for name in post.author.split()}
    kinds = np.array(
        [
            (
                bool(stem),
                word.lower() in cues.light,
                word.lower() in cues.personal,
                stem in subject,
                word.lower() in names,
                word.isalpha(),
                word.islower(),
                word[0].isdigit(),
                min(len(word), 12),
                corpus.frequencies.get(stem, 1),
            )
            for word, stem in first
        ],
        dtype=float,
    ).reshape(-1, 10)
    kinds[:, -1] = np.log(max(corpus.messages, _FEWEST_MESSAGES) / kinds[:, -1]) * kinds[:, 0]
    words = Grams(uses, rows, np.hstack([kinds, _spread(uses, rows, len(first), layout)]))

    within = rows[1:] == rows[:-1]
    codes, pair_uses = np.unique((uses[:-1] * len(first) + uses[1:])[within], return_inverse=True)
    halves = np.array(np.divmod(codes, max(1, len(first))))
    pair_rows = rows[1:][within]
    spread = _spread(pair_uses, pair_rows, len(codes), layout)
    pairs = Grams(pair_uses, pair_rows, np.hstack([kinds[halves[0], :4], kinds[halves[1], :4], spread]))
    return Wording(list(numbers), kinds[:, 0], kinds[:, 1], kinds[:, 2], words, pairs, halves)


def _spread(uses: Indices, rows: Indices, count: int, layout: Layout) -> Vector:
    """How many posts and people use each gram, how early and how late, and how often it is quoted."""
    posts, people = layout.posts[rows], layout.people[rows]
    all_posts, all_people = layout.posts[-1] + 1, layout.people.max() + 1
    in_posts = np.bincount(np.unique(uses * all_posts + posts) // all_posts, minlength=count)
    by_people = np.bincount(np.unique(uses * all_people + people) // all_people, minlength=count)
    earliest, latest = np.zeros((2, count), np.intp)
    earliest[uses[::-1]] = rows[::-1]
    latest[uses] = rows
    return np.column_stack(
        [
            np.log(np.bincount(uses, minlength=count)),
            np.log(in_posts),
            in_posts / all_posts,
            np.log(by_people),
            by_people / all_people,
            np.log1p(np.bincount(uses, posts == 0, count)),
            np.log1p(np.bincount(uses, people == 0, count)),
            np.log1p(np.bincount(uses, layout.quoted[rows], count)),
            np.log1p(np.bincount(uses, layout.positions[rows] < 2, count)),
            np.log1p(earliest),
            layout.posts[earliest] / all_posts,
            layout.posts[latest] / all_posts,
            np.full(count, np.log(all_posts)),
            np.full(count, np.log1p(len(uses))),
        ]
    )
