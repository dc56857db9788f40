"""Shares a digest's words among its stories, and takes detail back where the mail is too large."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from digestbot.config.digest import DigestThresholds
from digestbot.digest.stories import Story
from digestbot.mail.length import count_words
from digestbot.model.digest import Detail, Entry, Lift, Reason
from digestbot.model.reader import Length
from digestbot.model.summary import State

# Shares of the word budget. Lines are scanned and not read, so they can never crowd out the summaries.
_MOST_FOR_LINES = 0.35
_FOR_SUMMARIES = 0.8

_WORDS_AROUND_A_SUBJECT = 3
_WORDS_AROUND_A_SUMMARY = 45  # its people, headings, names, standing and links
_WORDS_FOR_A_NEW_MESSAGE = 25
_SUMMARIES_KEPT_LONGEST = 3


@dataclass(frozen=True, slots=True)
class Slot:
    story: Story
    detail: Detail = Detail.LINE
    words: int = 0  # for a summary
    lift: Lift | None = None

    def with_detail(self, detail: Detail) -> "Slot":
        return replace(self, detail=detail, words=0)


class Budget:
    """A story's summary has the same length for all who chose `length`, so it is selected only once."""

    def __init__(self, stories: list[Story], thresholds: DigestThresholds, length: Length) -> None:
        factor = {
            Length.SHORT: thresholds.short_digest_factor,
            Length.NORMAL: 1,
            Length.LONG: thresholds.long_digest_factor,
        }[length]
        self._thresholds = thresholds
        self._lines = thresholds.short_digest_lines if length is Length.SHORT else len(stories)
        self._questions = round(factor * thresholds.quoted_questions)
        self._most = round(factor * thresholds.max_summary_words)
        written = [story for story in stories if not story.automatic]
        total = factor * thresholds.digest_words
        lines = sum(count_words(story.subject) + _WORDS_AROUND_A_SUBJECT for story in written[: self._lines])
        self._words = total - min(lines, _MOST_FOR_LINES * total)
        self._shares = self._share([story for story in written if story.length >= thresholds.long_thread])

    def plan(
        self, stories: list[Story], lifts: dict[Story, Lift], write: Callable[[Slot], Entry]
    ) -> list[Slot]:
        """The slots of `stories` in order of importance. A short digest has none for the last stories."""
        lines = sorted((Slot(story, lift=lifts.get(story)) for story in stories), key=self._tier)
        slots = {line.story: line for line in lines}
        left = self._words

        def grant(slot: Slot) -> None:
            nonlocal left
            slots[slot.story] = slot
            left -= _words_in(write(slot))

        for line in lines:
            words = self._shares.get(line.story, self._thresholds.min_summary_words)
            room = left - (1 - _FOR_SUMMARIES) * self._words
            if (line.lift or self._is_long(line.story)) and (room >= words or line is lines[0]):
                grant(replace(line, detail=Detail.SUMMARY, words=words))

        lines = [line for line in lines if slots[line.story] is line]
        decided = [line for line in lines if line.story.newly_decided]
        waiting = [line for line in lines if line.story.state is State.WAITING]
        for line in decided + waiting[: self._questions]:
            grant(line.with_detail(Detail.SENTENCE))

        lines = [line for line in lines if slots[line.story] is line]
        for line in [line for line in lines if not line.lift][self._lines :]:
            del slots[line.story]
        for line in lines:
            if left > 0 and line.story in slots and (line.lift or line.story.state is not State.WAITING):
                grant(line.with_detail(Detail.SENTENCE))
        return list(slots.values())

    def _is_long(self, story: Story) -> bool:
        return story.length >= self._thresholds.long_thread

    def _tier(self, slot: Slot) -> int:
        if slot.lift:
            return list(Reason).index(slot.lift.reason)
        return len(Reason) + (not self._is_long(slot.story))

    def _share(self, stories: list[Story]) -> dict[Story, int]:
        """Words in proportion to weight, for as many of the top stories as can each get the minimum."""
        least = self._thresholds.min_summary_words
        shares: dict[Story, int] = {}
        weight = 0.0
        for count, story in enumerate(stories, 1):
            weight += story.weight
            pool = _FOR_SUMMARIES * self._words - count * (_WORDS_AROUND_A_SUMMARY + least)
            if count > 1 and pool < least * (weight / story.weight - count) / 2:
                break
            shares = {one: least + round(max(pool, 0) * one.weight / weight) for one in stories[:count]}
        return {
            story: max(least, min(words, self._most, _WORDS_FOR_A_NEW_MESSAGE * len(story.new_posts)))
            for story, words in shares.items()
        }


def shrunk(slots: list[Slot], steps: int) -> list[Slot]:
    """`slots` after `steps` cuts. None is left after `most_steps(slots)`."""
    kept: dict[int, Slot] = dict(enumerate(slots))
    for _, (index, detail) in zip(range(steps), _cuts(slots), strict=False):
        if detail:
            kept[index] = kept[index].with_detail(detail)
        else:
            del kept[index]
    return list(kept.values())


def most_steps(slots: list[Slot]) -> int:
    return sum(1 for _ in _cuts(slots))


def _cuts(slots: list[Slot]) -> Iterator[tuple[int, Detail | None]]:
    """From the bottom up: sentences go, then summaries, then lines. The top summaries go last."""
    summaries = [index for index, slot in enumerate(slots) if slot.detail is Detail.SUMMARY]
    top = summaries[:_SUMMARIES_KEPT_LONGEST]
    rest = [index for index in reversed(range(len(slots))) if index not in top]
    yield from _each(
        (i for i in rest if slots[i].detail is Detail.SENTENCE and not _owed(slots[i])), Detail.LINE
    )
    yield from _each((i for i in rest if slots[i].detail is Detail.SUMMARY), Detail.SENTENCE)
    yield from _each(rest, None)
    yield from _each(reversed(top), Detail.SENTENCE)
    yield from _each(reversed(top), None)


def _owed(slot: Slot) -> bool:
    return bool(slot.lift) or slot.story.newly_decided or slot.story.state is State.WAITING


def _each(indexes: Iterable[int], detail: Detail | None) -> Iterator[tuple[int, Detail | None]]:
    return ((index, detail) for index in indexes)


def _words_in(entry: Entry) -> int:
    """What an entry adds to its line."""
    turns = [turn for exchange in entry.exchanges for turn in exchange.turns]
    turns += [turn for turn in (entry.recap, entry.outcome and entry.outcome.proof) if turn]
    texts = [exchange.heading for exchange in entry.exchanges] + [f"{t.author} {t.text}" for t in turns]
    if entry.detail is Detail.SUMMARY:
        texts += entry.people[:3]
    return sum(map(count_words, texts))
