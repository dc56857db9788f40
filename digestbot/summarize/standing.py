"""What a thread opened with, and where it stands."""

from collections.abc import Sequence

from digestbot.model.summary import Standing, State, Votes
from digestbot.model.thread import Place, Thread


def find_opening(thread: Thread, scores: Sequence[Sequence[float]]) -> Place | None:
    if not thread.posts or not scores[0]:
        return None
    return Place(thread.posts[0].id, max(range(len(scores[0])), key=scores[0].__getitem__))


def find_standing(thread: Thread) -> Standing | None:
    root = thread.posts[0]
    if root.is_reply or any(post.author != root.author for post in thread.posts):
        return None
    asked = [i for i, sentence in enumerate(root.sentences) if sentence.text.endswith("?")]
    return Standing(State.WAITING, Place(root.id, asked[0])) if asked else None


def count_votes(thread: Thread) -> Votes | None:
    cast = [*{p.author: p.text[:2] for p in thread.posts if p.text[:2] in ("+1", "-1")}.values()]
    return Votes(cast.count("+1"), cast.count("-1")) if len(cast) > 1 else None
