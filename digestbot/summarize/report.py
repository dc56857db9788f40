"""From a set of messages to a report on each thread, with no store."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from digestbot.config.thresholds import Thresholds
from digestbot.mail.habits import learn_habits
from digestbot.mail.threads import build_threads
from digestbot.model.mail import Mail
from digestbot.model.report import ThreadReport
from digestbot.model.summary import Method
from digestbot.summarize.analyse import analyse
from digestbot.summarize.corpus import learn_corpus
from digestbot.summarize.select import select_by_topic, select_points


@dataclass(frozen=True, slots=True)
class Request:
    method: Method
    thresholds: Thresholds
    words: int
    min_messages: int
    full_topics: bool  # whether each topic gets a summary of its own length


def report_on(
    mails: Sequence[Mail], request: Request, progress: Callable[[int], None]
) -> Iterator[ThreadReport]:
    """The longest thread comes first. `progress` is told of each message that is done with."""
    thresholds = request.thresholds
    threads = build_threads(mails, learn_habits(mails), thresholds)
    corpus = learn_corpus(threads, thresholds)
    for thread in sorted(threads, key=lambda one: (-len(one.posts), one.posts[0].date, one.posts[0].id)):
        if len(thread.posts) >= request.min_messages:
            analysis = analyse(thread, corpus, request.method, thresholds)
            yield ThreadReport(
                thread,
                analysis,
                select_points(thread, analysis, thresholds, request.words),
                select_by_topic(thread, analysis, thresholds, None if request.full_topics else request.words),
            )
        progress(len(thread.posts))
