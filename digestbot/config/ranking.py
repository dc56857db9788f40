"""Thresholds of the default method's choice of sentences."""

from pydantic import Field

from digestbot.config.section import Section


class RankingThresholds(Section):
    least_clarity: float = Field(0.6, gt=0, le=1)
    """How clear a sentence must be to enter a summary. At 1, it may have no fault at all."""

    repetition_penalty: float = Field(0.5, ge=0, le=1)
    """A sentence loses this much of its score, times the square of the share of its terms that are
    already in the summary."""

    same_author_penalty: float = Field(0.02, ge=0, le=1)
    """The share of its score that a sentence loses for each one by its author that is already chosen."""

    least_score_share: float = Field(0.2, ge=0, le=1)
    """A summary ends early when the next sentence is worth less than this share of the best one."""

    words_per_topic: int = Field(50, ge=1)
    """A summary by topic covers one topic for each this many of its words, and at least two."""
