"""The default method's summary: what was asked or proposed, what each side says, and where things stand."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence

from digestbot.config.thresholds import Thresholds
from digestbot.model.summary import Analysis, State
from digestbot.summarize.clarity import is_question
from digestbot.summarize.cues import Cue, cues_for, plain
from digestbot.summarize.draft import Draft
from digestbot.summarize.passages import Passages, Spot
from digestbot.summarize.standing import decisions_in
from digestbot.summarize.votes import read_ballot

# A sentence is taken for its part in the story only if it is worth this share of the best one.
_ENDING, _TOPIC, _OTHER_SIDE = 0.7, 0.7, 0.5
# Cues are looked for in this many of the best sentences.
_SHORTLIST = 40
# The end of a thread is this share of its posts.
_END = 0.25
# A topic with this share of the sentences is never left without one.
_LARGE_TOPIC = 0.15
_LEAST_CLEAR_OPENING, _LEAST_CLEAR_OF_ALL = 0.25, 0.15


def tell(
    passages: Passages,
    analysis: Analysis,
    thresholds: Thresholds,
    numbers: Sequence[int],
    words: float = math.inf,
    sentences: float = math.inf,
) -> list[tuple[Spot, ...]]:
    """A summary of the posts with these numbers. Other posts give only what a reply leans on."""
    draft = Draft(passages, analysis.scores, thresholds, words)
    spots = draft.spots_of(numbers)
    if not spots:
        return []
    best = next((gain for gain, _ in draft.offers(spots)), 0.0)
    outcome = _outcome(passages, analysis, numbers)
    decided = outcome is not None and _add_decision(draft, analysis, outcome)
    resolved = outcome is None and _add_resolution(draft, numbers)
    _add_opening(draft, analysis, numbers)
    if outcome and (decided or _add_answer(draft, outcome, numbers)):
        # The summary ends with the outcome, unless that is what the thread began with.
        spots = [spot for spot in spots if spot[0] <= outcome[0] or outcome[0] == numbers[0]]
    elif not resolved and len(numbers) > 2:
        _add_end(draft, numbers, _ENDING * best)
    if len(numbers) > 1 and len(draft.chosen) < sentences:
        _add_other_side(draft, analysis, spots, _OTHER_SIDE * best)
    if len(analysis.topics) > 1 and sentences == math.inf:
        _add_topics(draft, analysis, spots, _TOPIC * best)
    draft.add_best(spots, sentences - len(draft.chosen), thresholds.least_score_share * best)
    if not draft.chosen:
        # Where a thread has no clear sentence, its least unclear one says more than silence.
        draft.add_least_unclear(spots, _LEAST_CLEAR_OF_ALL)
    return draft.in_reading_order()


def _outcome(passages: Passages, analysis: Analysis, numbers: Sequence[int]) -> Spot | None:
    """The sentence that settles the thread, if these posts hold it."""
    if analysis.standing and analysis.standing.state is not State.WAITING:
        spot = passages.spot(analysis.standing.proof)
        if spot[0] in numbers:
            return spot
    thread, last = passages.thread, len(passages.thread.posts) - 1
    if not last or last not in numbers:
        return None
    return next(((last, index) for index in decisions_in(thread.posts[last], thread.language)), None)


def _add_decision(draft: Draft, analysis: Analysis, outcome: Spot) -> bool:
    """A decision has the first claim on the words, and shows even where it is as curt as "Applied"."""
    standing = analysis.standing
    if standing and standing.state is State.ANSWERED and draft.passages.spot(standing.proof) == outcome:
        return False
    return draft.add([outcome])


def _add_resolution(draft: Draft, numbers: Sequence[int]) -> bool:
    """What sounds like a decision in the thread's last post shows whatever its score, if it is clear."""
    thread, last = draft.passages.thread, len(draft.passages.thread.posts) - 1
    if not last or last not in numbers:
        return False
    cued = _with_cue(draft, draft.spots_of([last]), cues_for(thread.language).resolves)
    return bool(draft.add_best(spot for spot in cued if not is_question(draft.passages.text(spot))))


def _add_opening(draft: Draft, analysis: Analysis, numbers: Sequence[int]) -> None:
    if numbers[0]:
        if any(
            topic.message_ids[:1] == (draft.passages.thread.posts[numbers[0]].id,)
            for topic in analysis.topics
        ):
            draft.add_best(draft.spots_of(numbers[:1]))
        return
    places = [analysis.opening]
    if analysis.standing and analysis.standing.state is State.WAITING:
        places.append(analysis.standing.proof)
    passages = [draft.passages.ending_at(draft.passages.spot(place)) for place in places if place]
    for passage in filter(None, passages):
        if passage.clarity >= draft.least_clarity:
            draft.add(passage.spots)
    if not any(number == 0 for number, _ in draft.chosen):
        # The replies are harder to follow with no opening at all than after one with a fault.
        first = draft.spots_of([0])
        if not draft.add_best(first):
            draft.add_least_unclear(first, _LEAST_CLEAR_OPENING)


def _add_answer(draft: Draft, proof: Spot, numbers: Sequence[int]) -> bool:
    """The asker's "that worked" makes sense only after the advice that it is about."""
    passages = draft.passages
    thanks = passages.thread.posts[proof[0]]
    parent = passages.numbers.get(thanks.parent or "")
    if parent is None or passages.thread.posts[parent].author == thanks.author:
        return False
    advice = draft.spots_of([parent])
    cued = _with_cue(draft, advice, cues_for(passages.thread.language).advises)
    return bool(draft.add_best(cued) or draft.add_best(advice)) and draft.add([proof])


def _add_end(draft: Draft, numbers: Sequence[int], least: float) -> None:
    end = draft.spots_of(numbers[-math.ceil(_END * len(numbers)) :])
    cued = _with_cue(draft, end, cues_for(draft.passages.thread.language).closes)
    if not draft.add_best(cued, least_gain=least):
        draft.add_best(end, least_gain=least)


def _add_other_side(draft: Draft, analysis: Analysis, spots: Sequence[Spot], least: float) -> None:
    """Someone other than the person who began: one who voted against, or one who objects, or else anyone."""
    thread = draft.passages.thread
    others = [spot for spot in spots if thread.posts[spot[0]].author != thread.posts[spots[0][0]].author]
    if analysis.votes and analysis.votes.minus:
        against = {
            number for number in {spot[0] for spot in others} if read_ballot(thread.posts[number]) == -1
        }
        if draft.add_best(draft.spots_of(against)):
            return
    objections = _with_cue(draft, others, cues_for(thread.language).objects)
    for side in (objections, others):
        if not draft.chosen.keys().isdisjoint(side) or draft.add_best(side, least_gain=least):
            return


def _add_topics(draft: Draft, analysis: Analysis, spots: Sequence[Spot], least: float) -> None:
    topic_of = {
        draft.passages.numbers[one]: topic.id for topic in analysis.topics for one in topic.message_ids
    }
    by_topic = defaultdict(list)
    for spot in spots:
        by_topic[topic_of.get(spot[0])].append(spot)
    for members in sorted(by_topic.values(), key=len, reverse=True):
        if len(members) >= _LARGE_TOPIC * len(spots) and draft.chosen.keys().isdisjoint(members):
            draft.add_best(members, least_gain=least)


def _with_cue(draft: Draft, spots: Sequence[Spot], cue: Cue) -> list[Spot]:
    shortlist = heapq.nlargest(_SHORTLIST, spots, key=draft.score)
    return [spot for spot in shortlist if cue.search(plain(draft.passages.text(spot)))]
