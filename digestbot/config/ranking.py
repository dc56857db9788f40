"""Thresholds of the default method's choice of sentences."""

from digestbot.config.section import Section


class RankingThresholds(Section):
    pass
