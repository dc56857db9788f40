"""Puts messages into trees: by their headers, and by subject and text where those mislead or say nothing."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache

from digestbot.config.threading import ThreadingThresholds
from digestbot.mail.ancestry import find_ancestors
from digestbot.mail.evidence import is_new_question, is_unmarked_answer, quoted_runs, written_runs
from digestbot.mail.links import CLOCK_SKEW, may_join_by_subject
from digestbot.mail.repeats import Message
from digestbot.mail.subjects import clean_subject, has_reply_prefix, leading_tags, subject_key
from digestbot.model.habits import Habits
from digestbot.model.mail import Kind, Mail

_MOST_CANDIDATES = 40
_FEWEST_RUNS = 2
_FEWEST_PASTED_RUNS = 20  # without quote marks, a stock phrase or two may be shared by chance


class Forest:
    """Messages are named by their index in `messages`, which are oldest first."""

    def __init__(self, messages: Sequence[Message], habits: Habits, thresholds: ThreadingThresholds) -> None:
        self.mails = [message.mail for message in messages]
        self.parents: list[int | None] = [None] * len(messages)
        self.replies = [bool(mail.references) or has_reply_prefix(mail.subject) for mail in self.mails]
        self._leaders = list(range(len(messages)))
        self._habits, self._thresholds = habits, thresholds
        self._written = lru_cache(maxsize=256)(lambda index: written_runs(self.mails[index]))
        self._join_by_headers(messages)
        self._join_by_subject()

    def threads(self) -> list[list[int]]:
        members = defaultdict(list)
        for index in range(len(self.mails)):
            members[self._leader(index)].append(index)
        return list(members.values())

    def _leader(self, index: int) -> int:
        while self._leaders[index] != index:
            self._leaders[index] = self._leaders[self._leaders[index]]
            index = self._leaders[index]
        return index

    def _unite(self, index: int, other: int) -> None:
        first, second = sorted((self._leader(index), self._leader(other)))
        self._leaders[second] = first

    def _join_by_headers(self, messages: Sequence[Message]) -> None:
        first_orphans: dict[str, int] = {}
        for index, ancestor in enumerate(find_ancestors(messages)):
            if ancestor is None:
                continue
            relative = ancestor if isinstance(ancestor, int) else first_orphans.setdefault(ancestor, index)
            if self._starts_anew(self.mails[index], self.mails[relative]):
                self.replies[index] = False
                continue
            self._unite(index, relative)
            self.parents[index] = ancestor if isinstance(ancestor, int) else None

    def _starts_anew(self, mail: Mail, relative: Mail) -> bool:
        # Where the parent is missing, a quote or a "Re:" may be of that, and nobody can tell.
        if mail.references[-1:] != (relative.id,) and (has_reply_prefix(mail.subject) or quoted_runs(mail)):
            return False
        return is_new_question(
            mail, relative, self._habits.boilerplate, self._thresholds.new_question_overlap
        )

    def _join_by_subject(self) -> None:
        namesakes = defaultdict(list)
        for index, mail in enumerate(self.mails):
            if (key := subject_key(mail.subject)) and not mail.kind.hidden:
                namesakes[key].append(index)
        window = timedelta(days=self._thresholds.subject_join_days)
        for indexes in namesakes.values():
            dates = [self.mails[index].date for index in indexes]
            for place, index in enumerate(indexes):
                if self.parents[index] is None and may_join_by_subject(self.mails[index]) and window:
                    start = max(bisect_left(dates, dates[place] - window), place - _MOST_CANDIDATES)
                    end = min(bisect_right(dates, dates[place] + CLOCK_SKEW), place + _MOST_CANDIDATES)
                    self._adopt(index, indexes[start:place], indexes[place + 1 : end])

    def _adopt(self, index: int, earlier: list[int], later: list[int]) -> None:
        """Gives a message that has no parent the one whose text it quotes, or else the post that it names."""
        later = [other for other in later if not self.replies[other]]
        earlier, later = (
            [other for other in some if self._may_adopt(other, index)] for some in (earlier, later)
        )
        if not earlier and not later:
            return
        # Pipermail drops "Re:", and so a quote may be the only sign of a reply.
        quoted = quoted_runs(self.mails[index])
        shared, parent = max(
            (len(quoted and quoted & self._written(other)), -other) for other in earlier + later
        )
        if shared >= _FEWEST_RUNS:
            parent = -parent
        elif not self.replies[index]:
            if (answered := self._answered(index, earlier)) is None:
                return
            parent = answered
        elif earlier:
            parent = self._opener(earlier)
        else:
            parent = later[0]
        self._unite(index, parent)
        self.parents[index], self.replies[index] = parent, True

    def _opener(self, earlier: list[int]) -> int:
        """The first of these messages in the thread that was last written to."""
        latest = self._leader(earlier[-1])
        return next(other for other in earlier if self._leader(other) == latest)

    def _answered(self, index: int, earlier: list[int]) -> int | None:
        """For a message with no sign of a reply: the first post, or else one that it pastes a passage of."""
        if not earlier:
            return None
        mail, latest = self.mails[index], self.mails[earlier[-1]]
        pasted, source = max((len(self._written(index) & self._written(other)), -other) for other in earlier)
        for other in [self._opener(earlier), *[-source] * (pasted >= _FEWEST_PASTED_RUNS)]:
            if is_unmarked_answer(
                mail,
                self.mails[other],
                latest,
                self._habits.boilerplate,
                self._thresholds.new_question_overlap,
            ):
                return other
        return None

    def _may_adopt(self, other: int, index: int) -> bool:
        if self._leader(other) == self._leader(index):
            return False
        if self.mails[other].kind is Kind.COMMIT and not self.replies[index]:
            return False
        # "[PATCH v2] x" is not "[PATCH v3] x". But a tag that one of the two lacks may be the list's.
        ours, theirs = (
            set(leading_tags(clean_subject(self.mails[one].subject.lower(), self._habits.tags)))
            for one in (index, other)
        )
        return ours <= theirs or theirs <= ours
