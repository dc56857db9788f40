"""The `[thresholds]` table, which each list may override key by key."""

from digestbot.config.digest import DigestThresholds
from digestbot.config.ranking import RankingThresholds
from digestbot.config.rhetorical import RhetoricalThresholds
from digestbot.config.threading import ThreadingThresholds
from digestbot.config.topics import TopicThresholds


class Thresholds(
    RhetoricalThresholds, RankingThresholds, TopicThresholds, ThreadingThresholds, DigestThresholds
):
    pass
