"""Keeps a topic's id while its thread grows."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from digestbot.model.summary import Topic


def topic_ids(groups: Sequence[Sequence[str]], previous: Sequence[Topic]) -> list[int]:
    """Each earlier id goes to the group of message ids that holds most of its messages. Others are new."""
    earlier = {message_id: topic.id for topic in previous for message_id in topic.message_ids}
    shared = Counter(
        (number, earlier[m]) for number, group in enumerate(groups) for m in group if m in earlier
    )
    inherited: dict[int, int] = {}
    unclaimed = {topic.id for topic in previous}
    fresh = count(max(unclaimed, default=0) + 1)
    for (number, topic_id), _ in shared.most_common():
        if number not in inherited and topic_id in unclaimed:
            inherited[number] = topic_id
            unclaimed.remove(topic_id)
    return [inherited[number] if number in inherited else next(fresh) for number in range(len(groups))]
