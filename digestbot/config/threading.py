"""Thresholds of putting messages into threads."""

from pydantic import Field

from digestbot.config.section import Section

LONGEST_SUBJECT_JOIN_DAYS = 21


class ThreadingThresholds(Section):
    subject_join_days: float = Field(7, ge=0, le=LONGEST_SUBJECT_JOIN_DAYS)
    """How long after a post a reply may join it by subject, where its headers name no known parent."""

    new_question_overlap: float = Field(0.2, ge=0, le=1)
    """A reply with a new subject and no quote starts a thread if less than this share of its words are in
    its parent. With 0, it never does."""
