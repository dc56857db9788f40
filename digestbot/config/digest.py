"""Thresholds of what goes into a digest."""

from pydantic import Field

from digestbot.config.section import Section


class DigestThresholds(Section):
    long_thread: int = Field(8, ge=2)
    """The number of messages from which a thread is summarized."""

    max_bytes: int = Field(90_000, ge=10_000)
    """The most that a digest may weigh, encoded and with its headers. Gmail clips mail near 102 KB."""
