"""Whether a post asks for an answer, and which of its sentences best says what it asks."""

from digestbot.model.thread import Place, Post, Thread
from digestbot.summarize.clarity import MARKED, is_question, judge, named_words
from digestbot.summarize.cues import Cues, cues_for, plain
from digestbot.summarize.opening import rate_openings

# A longer post with a question mark in it is an essay or a newsletter.
_LONGEST_QUESTION = 40
# People ask at the start or at the end. A question in the middle of a long post is mostly rhetorical.
_EDGE = 5
_ASKING = 1.5
_ENOUGH_NAMED = 6


def asking_sentences(post: Post, cues: Cues) -> set[int]:
    """The questions and requests for help in a post. There are none in an announcement."""
    count = len(post.sentences)
    if count > _LONGEST_QUESTION or (
        cues.announces.search(plain(post.subject)) and not is_question(post.subject)
    ):
        return set()
    edges = (index for index in range(count) if not _EDGE <= index < count - _EDGE)
    return {index for index in edges if _asks(post.sentences[index].text, cues)}


def state_question(thread: Thread) -> Place | None:
    """A bare "any ideas?" shows that there is a question, but another sentence says what it is."""
    post, cues = thread.posts[0], cues_for(thread.language)
    asking = asking_sentences(post, cues)
    if not asking:
        return None
    fitness = rate_openings(post, thread.language, least=0)
    for index in fitness:
        text = post.sentences[index].text
        clarity = judge(text, thread.language)
        fitness[index] *= min(1, (len(named_words(plain(text), cues)) + 1) / _ENOUGH_NAMED)
        if index in asking and clarity.worth >= MARKED and not clarity.leans:
            fitness[index] *= _ASKING
    return Place(post.id, max(fitness, key=fitness.__getitem__)) if fitness else None


def _asks(text: str, cues: Cues) -> bool:
    words = plain(text)
    if cues.asks.search(words):
        return True
    # The mark is not enough: archives put one in place of any character that they cannot store.
    return is_question(text) and (not cues.native or "¿" in text or bool(cues.question.search(words)))
