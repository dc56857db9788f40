"""Counts +1 and -1."""

import re

from digestbot.model.summary import Votes
from digestbot.model.thread import Post, Thread
from digestbot.summarize.cues import cues_for, plain
from digestbot.summarize.people import number_people

# A ballot opens its sentence or follows "I'm" and the like. Elsewhere, -1 is mostly a return value.
_BALLOT = re.compile(
    r"(?:^(?:(?:so|ok|yes|big|strong|definitely|also|a|another|still)[, ]{1,2}){0,3}"
    r"|\b(?:i'm|i am|i vote|my vote is|vote to|here's my|here is my|ich bin|von mir|mi voto es|voto):? (?:\w+ ){0,2})"
    r"([+−-])[01](?=$|[.,!:;](?!\d)| [-–(:;]| (?:on|for|to|from|as|but|and|here|too|binding|non-binding|with|if|i"
    r"|because|since|though|overall|in|von|für|dafür|auch|de|a|por|para)\b)"
)
_FEWEST_BALLOTS = 2


def count_votes(thread: Thread) -> Votes | None:
    """Each person's last ballot.

    Unless the subject calls a vote, only ballots on the first post count: deeper in a discussion, a +1 agrees
    with some remark, and adding those up would report a vote that nobody held.
    """
    if len(thread.posts) < _FEWEST_BALLOTS:
        return None
    called = bool(cues_for(thread.language).ballot.search(plain(thread.subject)))
    on_the_motion = set() if thread.posts[0].is_reply else {thread.posts[0].id}
    cast: dict[int, int] = {}
    for post, person in zip(thread.posts, number_people(thread), strict=True):
        if (called or post.parent in on_the_motion) and (ballot := _ballot(post)) is not None:
            cast[person] = ballot
            if ballot > 0 and len(post.sentences) <= 1:
                on_the_motion.add(post.id)
    ballots = list(cast.values())
    votes = Votes(ballots.count(1), ballots.count(-1))
    return votes if votes.plus + votes.minus >= (1 if called else _FEWEST_BALLOTS) else None


def _ballot(post: Post) -> int | None:
    """None also for a post that votes both ways, on different things."""
    # A bare "+1" need not count as a sentence, so the first line is read too.
    texts = [post.text.strip().partition("\n")[0], *(sentence.text for sentence in post.sentences)]
    found = {
        int(match[0][-1]) * (1 if match[1] == "+" else -1)
        for text in texts
        if "1" in text or "0" in text
        for match in _BALLOT.finditer(text.strip().lower().replace("’", "'").removeprefix("[x] "))
    }
    return found.pop() if len(found) == 1 else None
