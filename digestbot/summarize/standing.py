"""Where a thread stands, with the sentence that proves it. A wrong mark is worse than none."""

import re
from collections.abc import Iterator, Sequence

from digestbot.model.mail import Kind
from digestbot.model.summary import Standing, State
from digestbot.model.thread import Place, Post, Thread
from digestbot.summarize.clarity import has_address, is_question
from digestbot.summarize.cues import Cue, Cues, cues_for, plain
from digestbot.summarize.opening import find_opening, rate_openings
from digestbot.summarize.people import number_people
from digestbot.summarize.votes import count_votes

__all__ = ["count_votes", "decisions_in", "find_opening", "find_standing"]

# A change that was taken in settles a thread only if at most this many posts follow. A formal decision
# holds through more talk.
_POSTS_AFTER_A_CHANGE, _POSTS_AFTER_A_PRONOUNCEMENT = 3, 30
# A longer post with a question mark in it is an essay or a newsletter.
_LONGEST_QUESTION = 40
_LONGEST_PROOF = 400
_WORD = re.compile(r"\w{3,}")


def find_standing(thread: Thread) -> Standing | None:
    if not thread.posts or thread.posts[0].kind is Kind.COMMIT:
        return None
    cues, people = cues_for(thread.language), number_people(thread)
    if proof := _decision(thread, cues):
        return Standing(State.DECIDED, proof)
    if thread.series or thread.posts[0].kind is not Kind.POST or thread.posts[0].is_reply:
        return None
    if not any(people):
        proof = _open_question(thread, cues)
        return Standing(State.WAITING, proof) if proof else None
    proof = _confirmation(thread, people, cues)
    return Standing(State.ANSWERED, proof) if proof else None


def decisions_in(post: Post, language: str) -> list[int]:
    """The sentences that state a decision, the formal ones first."""
    cues = cues_for(language)
    return [*_claims(post, cues.pronounced, cues), *_claims(post, cues.decided, cues)]


def _decision(thread: Thread, cues: Cues) -> Place | None:
    """The latest statement that something was accepted, rejected or merged, unless it is taken back."""
    replies = thread.posts[1:][-_POSTS_AFTER_A_PRONOUNCEMENT - 1 :]
    for after, post in enumerate(reversed(replies)):
        for cue in (cues.pronounced, cues.decided)[: 2 if after <= _POSTS_AFTER_A_CHANGE else 1]:
            for index in _claims(post, cue, cues):
                if cue is cues.decided and _says(replies[len(replies) - after :], cues.undone):
                    return None
                return Place(post.id, index)
    return None


def _confirmation(thread: Thread, people: Sequence[int], cues: Cues) -> Place | None:
    """The asker's word that it works, after someone's reply and with no new trouble after it."""
    first_reply = people.index(1)
    own = [
        post
        for post, person in zip(thread.posts[first_reply:], people[first_reply:], strict=True)
        if not person
    ]
    for post in reversed(own[-2:]):
        for index in _claims(post, cues.solved, cues):
            rest = [sentence.text for sentence in post.sentences[index + 1 :]]
            return None if _goes_on(rest, cues) else Place(post.id, index)
        if _goes_on([sentence.text for sentence in post.sentences], cues):
            return None
    return None


def _open_question(thread: Thread, cues: Cues) -> Place | None:
    post, subject = thread.posts[0], plain(thread.subject)
    if len(post.sentences) > _LONGEST_QUESTION or _says(thread.posts[1:], cues.solved):
        return None
    if cues.announces.search(subject) and not is_question(thread.subject):
        return None
    asking = {
        index
        for index, sentence in enumerate(post.sentences)
        if is_question(sentence.text) or cues.asks.search(plain(sentence.text))
    }
    if not asking:
        return None
    # "Any ideas?" shows that there is a question, but another sentence says what it is.
    named = set(_WORD.findall(subject)) - cues.light
    fitness = {
        index: fit
        * (1.5 if index in asking else 1)
        * (1 + len(named.intersection(_WORD.findall(plain(post.sentences[index].text)))) / max(2, len(named)))
        for index, fit in rate_openings(post, thread.language, least=0).items()
    }
    return Place(post.id, max(fitness, key=fitness.__getitem__)) if fitness else None


def _claims(post: Post, cue: Cue, cues: Cues) -> Iterator[int]:
    """The sentences that say what `cue` looks for as a plain fact."""
    for index, sentence in enumerate(post.sentences):
        words = plain(sentence.text)
        if cue.search(words) and len(sentence.text) <= _LONGEST_PROOF and "?" not in words:
            if not cues.unsure.search(words) and not has_address(sentence.text):
                yield index


def _goes_on(texts: Sequence[str], cues: Cues) -> bool:
    return any(is_question(text) or cues.reopens.search(plain(text)) for text in texts)


def _says(posts: Sequence[Post], cue: Cue) -> bool:
    return any(cue.search(plain(sentence.text)) for post in posts for sentence in post.sentences)
