"""The sentence of a thread's first post that says what was asked or proposed."""

from collections.abc import Sequence

from digestbot.model.thread import Place, Post, Thread
from digestbot.summarize.clarity import GRAVE, is_question, judge
from digestbot.summarize.cues import cues_for, plain

# Writers come to the point within this many sentences, or else at the very end.
_HEAD, _TAIL = 25, 5
_LEANING = 0.35
_STATED, _TROUBLE = 1.2, 1.1
_HALVING_POSITION = 25


def find_opening(thread: Thread, scores: Sequence[Sequence[float]]) -> Place | None:
    """None where no sentence of the first post is fit to show."""
    if not thread.posts:
        return None
    post = thread.posts[0]
    fitness = {index: fit * scores[0][index] for index, fit in rate_openings(post, thread.language).items()}
    return Place(post.id, max(fitness, key=fitness.__getitem__)) if fitness else None


def rate_openings(post: Post, language: str, least: float = GRAVE) -> dict[int, float]:
    """How well each sentence of more than the `least` clarity would introduce the post to a stranger."""
    cues, count = cues_for(language), len(post.sentences)
    rated = {}
    for index, sentence in enumerate(post.sentences):
        if _HEAD <= index < count - _TAIL:
            continue
        clarity = judge(sentence.text, language)
        # The first sentence of a new thread can only lean on the subject, which the reader sees.
        leans = clarity.leans and (index > 0 or post.is_reply)
        fit = clarity.worth * (_LEANING if leans else 1)
        if fit > least and (clarity.worth > GRAVE or not leans):
            words = plain(sentence.text)
            if cues.states.search(words) or cues.asks.search(words) or is_question(sentence.text):
                fit *= _STATED
            elif cues.trouble.search(words):
                fit *= _TROUBLE
            rated[index] = fit / (1 + min(index, _HEAD) / _HALVING_POSITION)
    return rated
