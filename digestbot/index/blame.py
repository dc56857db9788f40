"""Finds the messages that make a job fail."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from digestbot.index.worker import JobFailedError

Item = TypeVar("Item")
Result = TypeVar("Result")


def each_or_failure(
    job: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
) -> list[Result | JobFailedError]:
    """The job's result for each item. An item is blamed only if it fails in the batch, and again alone.

    Halving the batch would take fewer calls, but an item that hangs would use up the time limit in each.
    """
    try:
        return list(job(items))
    except JobFailedError:
        return [_alone(job, item) for item in items]


def _alone(job: Callable[[Sequence[Item]], Sequence[Result]], item: Item) -> Result | JobFailedError:
    try:
        return job([item])[0]
    except JobFailedError as failure:
        return failure
