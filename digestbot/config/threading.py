"""Thresholds of putting messages into threads."""

from digestbot.config.section import Section


class ThreadingThresholds(Section):
    pass
