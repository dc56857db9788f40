"""Thresholds of the second paper's method."""

from digestbot.config.section import Section


class RhetoricalThresholds(Section):
    pass
