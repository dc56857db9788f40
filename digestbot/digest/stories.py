"""Groups the new mail into stories, and ranks them."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from digestbot.model.mail import Kind
from digestbot.model.news import News, ThreadNews
from digestbot.model.summary import State
from digestbot.model.thread import Post, Series

_DECISION_BONUS = 1.5


@dataclass(frozen=True, eq=False)
class Story:
    """What a reader takes for one item: a thread, or the threads of a patch series' versions."""

    indexes: tuple[int, ...]  # into `News.threads`
    threads: tuple[ThreadNews, ...]

    @cached_property
    def lead(self) -> ThreadNews:
        """The thread that speaks for the story: the most discussed one, or else the latest."""
        return max(self.threads, key=lambda one: (len(_talk(_new(one))), one.stored.thread.posts[-1].date))

    @cached_property
    def new_posts(self) -> list[Post]:
        return sorted((post for one in self.threads for post in _new(one)), key=lambda post: post.date)

    @cached_property
    def earlier(self) -> int:
        return sum(len(one.stored.thread.posts) for one in self.threads) - len(self.new_posts)

    @cached_property
    def series(self) -> Series | None:
        versions = [one.stored.thread.series for one in self.threads if one.stored.thread.series]
        return max(versions, key=lambda series: series.version, default=None)

    @cached_property
    def subject(self) -> str:
        return self.series.title if self.series else self.lead.stored.thread.subject

    @cached_property
    def automatic(self) -> bool:
        return all(post.kind is Kind.COMMIT for post in self.new_posts)

    @cached_property
    def state(self) -> State | None:
        standing = self.lead.stored.analysis.standing
        return standing.state if standing else None

    @cached_property
    def newly_decided(self) -> bool:
        standing = self.lead.stored.analysis.standing
        return bool(
            standing and self.state is State.DECIDED and standing.proof.message_id in self.lead.new_ids
        )

    @cached_property
    def length(self) -> int:
        """The messages of the discussion, old and new. Thirty patches and no review are no long thread."""
        posts = self.lead.stored.thread.posts
        return 1 + len(_talk(list(posts[1:])))

    @cached_property
    def weight(self) -> float:
        """The geometric mean of new messages and their writers, so that two people's quarrel ranks low."""
        talk = _talk(self.new_posts)
        weight = math.sqrt(max(1, len(talk)) * max(1, len({post.author for post in talk})))
        return weight * _DECISION_BONUS if self.newly_decided else weight


def rank_stories(news: News) -> list[Story]:
    groups: defaultdict[str | int, list[int]] = defaultdict(list)
    for index, one in enumerate(news.threads):
        series = one.stored.thread.series
        groups[series.title.casefold() if series and series.title else index].append(index)
    stories = [Story(tuple(group), tuple(news.threads[i] for i in group)) for group in groups.values()]
    return sorted(stories, key=lambda story: (-story.weight, story.new_posts[0].date, story.new_posts[0].id))


def _new(one: ThreadNews) -> list[Post]:
    return [post for post in one.stored.thread.posts if post.id in one.new_ids]


def _talk(posts: list[Post]) -> list[Post]:
    return [post for post in posts if post.kind is Kind.POST]
