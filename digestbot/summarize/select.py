"""Selects a reader's summary from a thread's stored analysis."""

from digestbot.config.thresholds import Thresholds
from digestbot.mail.length import count_words
from digestbot.model.summary import Analysis, Point, TopicSummary
from digestbot.model.thread import Place, Thread


def select_points(
    thread: Thread,
    analysis: Analysis,
    thresholds: Thresholds,
    words: int,
    new_ids: frozenset[str] | None = None,
) -> tuple[Point, ...]:
    """The whole thread in at most `words` words."""
    ranked = sorted(
        (-score, number, index)
        for number, scores in enumerate(analysis.scores)
        if new_ids is None or thread.posts[number].id in new_ids
        for index, score in enumerate(scores)
    )
    chosen = []
    for _, number, index in ranked[:100]:
        text = thread.posts[number].sentences[index].text
        if "@" not in text and (length := count_words(text)) <= words:
            words -= length
            chosen.append((number, index))
    return tuple(
        Point(post.sentences[index].text, Place(post.id, index), post.author)
        for number, index in sorted(chosen)
        for post in [thread.posts[number]]
    )


def select_by_topic(
    thread: Thread,
    analysis: Analysis,
    thresholds: Thresholds,
    words: int | None,
    new_ids: frozenset[str] | None = None,
) -> tuple[TopicSummary, ...]:
    """The same budget, shared among the topics."""
    points = select_points(thread, analysis, thresholds, words or 100 * len(analysis.topics), new_ids)
    summaries = (
        TopicSummary(topic, tuple(p for p in points if p.place.message_id in topic.message_ids))
        for topic in analysis.topics
    )
    return tuple(summary for summary in summaries if summary.points)
