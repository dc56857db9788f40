"""Whether a post asks for an answer, and which of its sentences best says what it asks."""

from digestbot.model.thread import Place, Post, Thread
from digestbot.summarize.clarity import MARKED, is_question, judge, named_words
from digestbot.summarize.cues import Cues, cues_for, plain
from digestbot.summarize.opening import rate_openings

# A longer post with a question mark in it is an essay or a newsletter.
_LONGEST_QUESTION = 40
# People ask at the start or at the end. A question in the middle of a long post is mostly rhetorical.
_EDGE = 5
_LONGEST_NOTE, _LAST_FEW = 12, 3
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
    if not asking or _is_essay(post, asking, cues):
        return None
    fitness = rate_openings(post, thread.language, least=0)
    for index in fitness:
        text = post.sentences[index].text
        clarity = judge(text, thread.language)
        fitness[index] *= min(1, (len(named_words(plain(text), cues)) + 1) / _ENOUGH_NAMED)
        if index in asking and clarity.worth >= MARKED and not clarity.leans:
            fitness[index] *= _ASKING
    return Place(post.id, max(fitness, key=fitness.__getitem__)) if fitness else None


def _is_essay(post: Post, asking: set[int], cues: Cues) -> bool:
    """A long post that wants an answer ends on its question, or says that something is wrong."""
    count = len(post.sentences)
    if count <= _LONGEST_NOTE or max(asking) >= count - _LAST_FEW or is_question(post.subject):
        return False
    texts = [plain(post.subject), *(plain(sentence.text) for sentence in post.sentences[:_EDGE])]
    texts += [plain(post.sentences[index].text) for index in asking]
    return not any(cues.asks.search(text) or cues.trouble.search(text) for text in texts)


def _asks(text: str, cues: Cues) -> bool:
    words = plain(text)
    if cues.asks.search(words):
        return True
    # The mark is not enough: archives put one in place of any character that they cannot store.
    return is_question(text) and (not cues.native or "¿" in text or bool(cues.question.search(words)))
