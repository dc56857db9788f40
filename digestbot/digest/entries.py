"""Selects what a digest says of one story."""

from collections import Counter
from dataclasses import replace

from digestbot.config.lists import ListSettings
from digestbot.digest.days import Days
from digestbot.digest.plan import Slot
from digestbot.digest.quotes import HEADING_CHARACTERS, NAME_CHARACTERS, SENTENCE_CHARACTERS, Quoter, shown
from digestbot.model.digest import Actions, Detail, Entry, Exchange, Outcome, Reason
from digestbot.model.summary import State
from digestbot.model.thread import Place, Post
from digestbot.render.links import Links
from digestbot.summarize.select import select_by_topic


class EntryWriter:
    def __init__(self, slot: Slot, settings: ListSettings, links: Links, days: Days) -> None:
        self._slot = slot
        self._story = slot.story
        self._settings = settings
        self._links = links
        self._days = days
        self._lead = Quoter(slot.story.lead, settings, links)
        self._latest = Quoter(slot.story.latest, settings, links)

    def entry(self) -> Entry:
        if self._slot.detail is Detail.LINE:
            return self._line()
        if self._slot.detail is Detail.SENTENCE:
            return self._with_sentence(self._line())
        return self._with_summary(self._line())

    def _line(self) -> Entry:
        story, lift, latest = self._story, self._slot.lift, self._story.latest
        first = next(post for post in latest.stored.thread.posts if post.id in latest.new_ids)
        number = latest.stored.numbers[first.id]
        link = self._links.thread if first is latest.stored.thread.posts[0] else self._links.message
        url = link(first, number)
        return Entry(
            subject=shown(story.subject, HEADING_CHARACTERS, self._settings),
            url=url,
            language=story.lead.stored.thread.language,
            detail=self._slot.detail,
            messages=len(story.new_posts),
            earlier=story.earlier,
            people=self._people(),
            actions=Actions(whole_thread=None if url else self._links.whole_thread(number)),
            lift=lift and replace(lift, word=shown(lift.word, NAME_CHARACTERS, self._settings)),
            series=latest.stored.thread.series,
            votes=latest.stored.analysis.votes,
        )

    def _with_sentence(self, line: Entry) -> Entry:
        """The sentence that the reader asked for, or what proves the standing, or else the gist."""
        standing, new_ids = self._story.standing, self._story.latest.new_ids
        if asked_for := self._asked_for():
            return replace(line, exchanges=asked_for)
        if not standing or (standing.state is not State.WAITING and standing.proof.message_id not in new_ids):
            return replace(line, exchanges=_quoted(self._latest, *self._start_and_reply()))
        line = replace(line, outcome=Outcome(standing.state, self._latest.turn([standing.proof])))
        post = self._latest.posts[standing.proof.message_id]
        if standing.state is State.WAITING:
            return replace(line, actions=replace(line.actions, reply=self._reply(post)))
        # "Thanks, that worked" proves an answer, but it is the post above it that tells the reader anything.
        return replace(
            line, exchanges=_quoted(self._latest, self._latest.gist({post.parent or ""} & new_ids))
        )

    def _start_and_reply(self) -> tuple[Place | None, Place | None]:
        first, *later = self._latest.posts.values()
        new_ids = self._story.latest.new_ids
        if first.id not in new_ids:
            return None, self._latest.gist(new_ids)
        # A sentence from deeper in the thread would seem to answer the first post, and mislead.
        replies = {post.id for post in later if post.parent == first.id and post.author != first.author}
        return self._latest.gist({first.id}), self._latest.gist(replies & new_ids)

    def _with_summary(self, line: Entry) -> Entry:
        lead, standing, lift = self._story.lead, self._story.standing, self._slot.lift
        recap = self._lead.gist(self._lead.posts.keys() - lead.new_ids)
        topics = self._topics(recap)
        chosen = {place for _, places in topics for place in places}
        ending = self._ending(chosen)
        exchanges = tuple(
            Exchange(heading, turns)
            for heading, places in topics
            if (turns := self._lead.turns([place for place in places if place not in ending]))
        )
        if lift and lift.place not in chosen.union(ending):
            exchanges = self._asked_for() + exchanges
        if not exchanges and not ending:
            exchanges = _quoted(self._lead, self._lead.gist(lead.new_ids))
        number = lead.stored.numbers[lead.stored.thread.posts[0].id]
        return replace(
            line,
            activity=self._days.activity(post.date for post in self._story.new_posts),
            recap=self._lead.turn([recap]) if recap and recap not in ending else None,
            exchanges=exchanges,
            outcome=Outcome(standing.state, self._latest.turn(ending)) if standing else None,
            actions=Actions(
                reply=self._reply(self._to_reply_to()),
                mute=self._links.mute(number),
                follow=None if lift and lift.reason is Reason.FOLLOWED else self._links.follow(number),
                whole_thread=self._links.whole_thread(number),
            ),
        )

    def _topics(self, recap: Place | None) -> list[tuple[str, list[Place]]]:
        """Headings with their sentences. What has no heading comes first, or it would seem to have one."""
        lead = self._story.lead
        thread, analysis = lead.stored.thread, lead.stored.analysis
        summaries = select_by_topic(
            thread, analysis, self._settings.thresholds, self._slot.words, lead.new_ids
        )
        topics: dict[str, list[Place]] = {"": []}
        for summary in summaries:
            heading = shown(summary.topic.heading, HEADING_CHARACTERS, self._settings)
            if len(analysis.topics) == 1 or heading.casefold() == thread.subject.casefold():
                heading = ""
            for point in summary.points:
                opens = point.place.message_id == thread.posts[0].id and not point.context
                if point.place != recap:
                    topics.setdefault("" if opens else heading, []).append(point.place)
        topics[""].sort(key=lambda place: place.message_id != thread.posts[0].id)
        return list(topics.items())

    def _ending(self, chosen: set[Place]) -> list[Place]:
        """The proof of the standing, with what else its post says, since that is shown below all the rest."""
        if not (standing := self._story.standing):
            return []
        proof = standing.proof
        opens = proof.message_id == self._story.lead.stored.thread.posts[0].id
        beside = {p for p in chosen if p.message_id == proof.message_id and (p > proof or not opens)}
        return sorted({proof, *beside})

    def _asked_for(self) -> tuple[Exchange, ...]:
        place = self._slot.lift and self._slot.lift.place
        for one in self._story.threads:
            if place and place.message_id in one.new_ids:
                return _quoted(Quoter(one, self._settings, self._links), place)
        return ()

    def _to_reply_to(self) -> Post:
        standing = self._story.standing
        if standing and standing.state is State.WAITING:
            return self._latest.posts[standing.proof.message_id]
        return self._story.lead.stored.thread.posts[-1]

    def _reply(self, post: Post) -> str:
        subject = shown(post.subject, SENTENCE_CHARACTERS, self._settings)
        return self._links.reply(replace(post, subject=subject))

    def _people(self) -> tuple[str, ...]:
        counts = Counter(post.author for post in self._story.new_posts)
        starter = [] if self._story.earlier else [self._story.new_posts[0].author]
        names = dict.fromkeys([*starter, *(name for name, _ in counts.most_common())])
        return tuple(shown(name, NAME_CHARACTERS, self._settings) for name in names)


def _quoted(quoter: Quoter, *places: Place | None) -> tuple[Exchange, ...]:
    turns = quoter.turns([place for place in places if place])
    return (Exchange("", turns),) if turns else ()
