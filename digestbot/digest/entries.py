"""Selects what a digest says of one story, and makes its words fit to show."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from digestbot.config.lists import ListSettings
from digestbot.digest.days import Days
from digestbot.digest.plan import Slot
from digestbot.model.digest import Actions, Detail, Entry, Exchange, Outcome, Reason, Turn
from digestbot.model.summary import State
from digestbot.model.thread import Place, Post
from digestbot.render.links import Links
from digestbot.render.plain import clipped, one_line, without_addresses
from digestbot.summarize.select import select_by_topic

_NAME_CHARACTERS = 40
_HEADING_CHARACTERS = 140
_SENTENCE_CHARACTERS = 600


class EntryWriter:
    def __init__(self, slot: Slot, settings: ListSettings, links: Links, days: Days) -> None:
        self._slot = slot
        self._settings = settings
        self._links = links
        self._days = days
        self._stored = slot.story.lead.stored
        self._new_ids = slot.story.lead.new_ids
        self._posts = {post.id: post for post in self._stored.thread.posts}
        self._order = {post_id: number for number, post_id in enumerate(self._posts)}

    def entry(self) -> Entry:
        if self._slot.detail is Detail.LINE:
            return self._line()
        if self._slot.detail is Detail.SENTENCE:
            return self._with_sentence(self._line())
        return self._with_summary(self._line())

    def _line(self) -> Entry:
        story, lift = self._slot.story, self._slot.lift
        first = next(post for post in self._posts.values() if post.id in self._new_ids)
        number = self._stored.numbers[first.id]
        link = self._links.message if self._order[first.id] else self._links.thread
        url = link(first, number)
        return Entry(
            subject=self._shown(story.subject, _HEADING_CHARACTERS),
            url=url,
            language=self._stored.thread.language,
            detail=self._slot.detail,
            messages=len(story.new_posts),
            earlier=story.earlier,
            people=self._people(),
            actions=Actions(whole_thread=None if url else self._links.whole_thread(number)),
            lift=lift and replace(lift, word=self._shown(lift.word, _NAME_CHARACTERS)),
            series=story.series and replace(story.series, title=""),
            votes=self._stored.analysis.votes,
        )

    def _with_sentence(self, line: Entry) -> Entry:
        """The sentence that the reader asked for, or what proves the standing, or else the gist."""
        standing = self._stored.analysis.standing
        if place := self._asked_for():
            return replace(line, exchanges=self._alone(place))
        if standing and standing.state is State.WAITING:
            reply = self._reply(self._posts[standing.proof.message_id])
            return replace(line, outcome=self._outcome(), actions=replace(line.actions, reply=reply))
        if standing and standing.proof.message_id in self._new_ids:
            return replace(line, outcome=self._outcome())
        opening = self._stored.analysis.opening
        gist = opening if opening and opening.message_id in self._new_ids else self._best(self._new_ids)
        return replace(line, exchanges=self._alone(gist))

    def _with_summary(self, line: Entry) -> Entry:
        thread, analysis, lift = self._stored.thread, self._stored.analysis, self._slot.lift
        recap = self._recap()
        elsewhere = {recap, analysis.standing and analysis.standing.proof}
        summaries = select_by_topic(
            thread, analysis, self._settings.thresholds, self._slot.words, self._new_ids
        )
        topics = [
            (summary.topic.heading, places)
            for summary in summaries
            if (places := [point.place for point in summary.points if point.place not in elsewhere])
        ]
        exchanges = tuple(Exchange(self._heading(heading), self._turns(places)) for heading, places in topics)
        if self._asked_for() not in elsewhere.union(*(places for _, places in topics)):
            exchanges = self._alone(self._asked_for()) + exchanges
        number = self._stored.numbers[thread.posts[0].id]
        followed = lift is not None and lift.reason is Reason.FOLLOWED
        return replace(
            line,
            activity=self._days.activity(post.date for post in self._slot.story.new_posts),
            recap=self._turn([recap]) if recap else None,
            exchanges=exchanges,
            outcome=self._outcome(),
            actions=Actions(
                reply=self._reply(thread.posts[-1]),
                mute=self._links.mute(number),
                follow=None if followed else self._links.follow(number),
                whole_thread=self._links.whole_thread(number),
            ),
        )

    def _reply(self, post: Post) -> str:
        return self._links.reply(replace(post, subject=self._shown(post.subject, _SENTENCE_CHARACTERS)))

    def _people(self) -> tuple[str, ...]:
        counts = Counter(post.author for post in self._slot.story.new_posts)
        names = dict.fromkeys([next(iter(counts)), *(name for name, _ in counts.most_common())])
        return tuple(self._shown(name, _NAME_CHARACTERS) for name in names)

    def _asked_for(self) -> Place | None:
        place = self._slot.lift and self._slot.lift.place
        return place if place and place.message_id in self._posts else None

    def _recap(self) -> Place | None:
        earlier = self._posts.keys() - self._new_ids
        opening = self._stored.analysis.opening
        return opening if opening and opening.message_id in earlier else self._best(earlier)

    def _best(self, ids: Iterable[str]) -> Place | None:
        scores = self._stored.analysis.scores
        scored = [
            (-score, self._order[post_id], Place(post_id, index))
            for post_id in ids
            for index, score in enumerate(scores[self._order[post_id]] if scores else ())
            if score > 0
        ]
        return min(scored)[2] if scored else None

    def _outcome(self) -> Outcome | None:
        standing = self._stored.analysis.standing
        return Outcome(standing.state, self._turn([standing.proof])) if standing else None

    def _heading(self, heading: str) -> str:
        repeats = heading.casefold() in self._stored.thread.subject.casefold()
        if repeats or len(self._stored.analysis.topics) == 1:
            return ""
        return self._shown(heading, _HEADING_CHARACTERS)

    def _alone(self, place: Place | None) -> tuple[Exchange, ...]:
        return (Exchange("", (self._turn([place]),)),) if place else ()

    def _turns(self, places: list[Place]) -> tuple[Turn, ...]:
        return tuple(self._turn(list(run)) for _, run in groupby(places, lambda place: place.message_id))

    def _turn(self, places: list[Place]) -> Turn:
        """Sentences of one post, with "[…]" wherever its author wrote something between them."""
        post = self._posts[places[0].message_id]
        pieces = []
        for before, place in zip([None, *places], places, strict=False):
            if before and before.index + 1 != place.index:
                pieces.append("[…]")
            pieces.append(self._shown(post.sentences[place.index].text, _SENTENCE_CHARACTERS))
        return Turn(
            author=self._shown(post.author, _NAME_CHARACTERS),
            text=" ".join(pieces),
            url=self._links.message(post, self._stored.numbers[post.id]),
            earlier=post.id not in self._new_ids,
        )

    def _shown(self, text: str, characters: int) -> str:
        text = one_line(text)
        if intake := self._settings.intake:
            # Its domain is easy to guess, so here it is the local part that has to go.
            text = re.sub(re.escape(intake), "…", text, flags=re.IGNORECASE)
        return clipped(without_addresses(text, keep=self._settings.address), characters)
