"""Thresholds of what goes into a digest."""

from pydantic import Field

from digestbot.config.section import Section


class DigestThresholds(Section):
    long_thread: int = Field(8, ge=2)
    """The number of messages from which a thread is summarized."""

    max_bytes: int = Field(90_000, ge=10_000)
    """The most that a digest may weigh, encoded and with its headers. Gmail clips mail near 102 KB."""

    digest_words: int = Field(1200, ge=100, le=100_000)
    """About how many words a digest of normal length has. People read 1,200 in five minutes."""

    short_digest_factor: float = Field(0.4, gt=0, le=1)
    """What the word and question budgets are multiplied by for a reader who chose `length short`."""

    long_digest_factor: float = Field(2.5, ge=1, le=100)
    """What the word and question budgets are multiplied by for a reader who chose `length long`."""

    min_summary_words: int = Field(60, ge=10)
    """The fewest words that a thread's summary is given. With fewer to spare, the thread gets a line."""

    max_summary_words: int = Field(240, ge=10)
    """The most words that one thread's summary is given in a digest of normal length."""

    quoted_questions: int = Field(5, ge=0)
    """How many unanswered questions are quoted. The others are listed by their subject."""

    short_digest_lines: int = Field(12, ge=0)
    """How many threads a short digest lists below its summaries. It counts the others as left out."""
