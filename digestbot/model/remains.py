"""What stays of a forgotten message."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Remains:
    keys: frozenset[str]  # the link keys, which tell the mail that may quote it
    traces: frozenset[int]  # hashes of the runs of its own words
