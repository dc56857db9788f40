"""Thresholds of topics, overviews and the first paper's summaries."""

from digestbot.config.section import Section


class TopicThresholds(Section):
    pass
