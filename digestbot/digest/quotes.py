"""Takes sentences out of a thread, and makes other people's words fit to show."""

import re
from collections.abc import Collection, Sequence
from heapq import nsmallest
from itertools import groupby

from digestbot.config.lists import ListSettings
from digestbot.model.digest import Turn
from digestbot.model.news import ThreadNews
from digestbot.model.thread import Place
from digestbot.render.links import Links
from digestbot.render.plain import clipped, one_line, without_addresses
from digestbot.summarize.clarity import judge

NAME_CHARACTERS = 40
HEADING_CHARACTERS = 140
SENTENCE_CHARACTERS = 600

_CANDIDATES = 8
_CLEAR_ENOUGH = 0.5


def shown(text: str, characters: int, settings: ListSettings) -> str:
    """One line of at most `characters`, with no one's address."""
    text = one_line(text)
    if settings.intake:
        # Its domain is easy to guess, so here the local part has to go, however an archive or a URL joins it.
        secret = re.escape(settings.intake.partition("@")[0])
        text = re.sub(rf"{secret}(?=@|%40|=| at )", "…", text, flags=re.IGNORECASE)
    return clipped(without_addresses(text, keep=settings.address), characters)


class Quoter:
    def __init__(self, news: ThreadNews, settings: ListSettings, links: Links) -> None:
        self._news = news
        self._settings = settings
        self._links = links
        self.posts = {post.id: post for post in news.stored.thread.posts}

    def gist(self, ids: Collection[str]) -> Place | None:
        """The one sentence that best stands for these posts. None rather than one that cannot stand alone."""
        thread, analysis = self._news.stored.thread, self._news.stored.analysis
        if analysis.opening and analysis.opening.message_id in ids:
            return analysis.opening
        scored = (
            (-score, number, index)
            for number, scores in enumerate(analysis.scores)
            if thread.posts[number].id in ids
            for index, score in enumerate(scores)
        )
        for _, number, index in nsmallest(_CANDIDATES, scored):
            clarity = judge(thread.posts[number].sentences[index].text, thread.language)
            if clarity.worth >= _CLEAR_ENOUGH and not clarity.leans:
                return Place(thread.posts[number].id, index)
        return None

    def turns(self, places: Sequence[Place]) -> tuple[Turn, ...]:
        return tuple(self.turn(list(run)) for _, run in groupby(places, lambda place: place.message_id))

    def turn(self, places: Sequence[Place]) -> Turn:
        """Sentences of one post, with "[…]" wherever its author wrote something between them."""
        post = self.posts[places[0].message_id]
        pieces = []
        for before, place in zip([None, *places], places, strict=False):
            if before and before.index + 1 != place.index:
                pieces.append("[…]")
            pieces.append(shown(post.sentences[place.index].text, SENTENCE_CHARACTERS, self._settings))
        return Turn(
            author=shown(post.author, NAME_CHARACTERS, self._settings),
            text=" ".join(pieces),
            url=self._links.message(post, self._news.stored.numbers[post.id]),
            earlier=post.id not in self._news.new_ids,
        )
