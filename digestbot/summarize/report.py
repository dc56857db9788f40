"""From a set of messages to a report on each thread, with no store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from digestbot.config.thresholds import Thresholds
from digestbot.cores import ONE_CORE, Cores
from digestbot.mail.habits import learn_habits
from digestbot.mail.threads import build_threads
from digestbot.model.mail import Mail
from digestbot.model.report import ThreadReport
from digestbot.model.summary import Analysis, Method, Point, TopicSummary
from digestbot.model.thread import Thread
from digestbot.summarize.analyse import analyse
from digestbot.summarize.corpus import Corpus, learn_corpus
from digestbot.summarize.select import select_by_topic, select_points


@dataclass(frozen=True, slots=True)
class Request:
    method: Method
    thresholds: Thresholds
    words: int
    min_messages: int
    # Whether the thread gets `words` and each topic a length of its own. If not, the topics share `words`.
    full_topics: bool


def report_on(
    mails: Sequence[Mail], request: Request, progress: Callable[[int], None], cores: Cores = ONE_CORE
) -> list[ThreadReport]:
    """The longest thread comes first. `progress` is told of each message that is done with."""
    threads = build_threads(mails, learn_habits(mails, cores), request.thresholds, cores=cores)
    corpus = learn_corpus(threads, request.thresholds)
    wanted = [thread for thread in threads if len(thread.posts) >= request.min_messages]
    wanted.sort(key=lambda thread: (-len(thread.posts), thread.posts[0].date, thread.posts[0].id))
    progress(len(mails) - sum(len(thread.posts) for thread in wanted))
    findings = cores.map(
        lambda thread: _findings(thread, corpus, request), wanted, lambda thread: len(thread.posts), progress
    )
    return [ThreadReport(thread, *found) for thread, found in zip(wanted, findings, strict=True)]


def _findings(
    thread: Thread, corpus: Corpus, request: Request
) -> tuple[Analysis, tuple[Point, ...], tuple[TopicSummary, ...]]:
    """A report without its thread, which is the costly part to send between processes."""
    thresholds, words = request.thresholds, request.words
    analysis = analyse(thread, corpus, request.method, thresholds)
    if not request.full_topics:
        return analysis, (), select_by_topic(thread, analysis, thresholds, words)
    summary = select_points(thread, analysis, thresholds, words)
    return analysis, summary, select_by_topic(thread, analysis, thresholds, None)
