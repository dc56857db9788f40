"""What `digestbot summarize` finds in one thread."""

from dataclasses import dataclass

from digestbot.model.summary import Analysis, Point, TopicSummary
from digestbot.model.thread import Thread


@dataclass(frozen=True, slots=True)
class ThreadReport:
    thread: Thread
    analysis: Analysis
    summary: tuple[Point, ...]  # the whole thread, within the budget of words; empty if the topics share that
    topics: tuple[TopicSummary, ...]  # within that budget together, or each at its own full length
