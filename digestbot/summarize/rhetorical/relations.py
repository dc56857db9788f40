"""The seven relations of Zahri, Fukumoto, Matsuyoshi and Ong (2015), section 3.1."""

from dataclasses import dataclass
from enum import IntEnum

from digestbot.summarize.matrices import Indices


class Relation(IntEnum):
    """What a source sentence is to a target sentence. The lower the number, the stronger the relation."""

    IDENTITY = 0  # says the same
    SUBSUMPTION = 1  # says all of it, and more
    ELABORATION = 2  # gives details of it, or what came of it
    OVERLAP = 3  # shares a fact with it, and each has one of its own
    CHANGE_OF_TOPICS = 4  # says something else about the same thing
    DESCRIPTION = 5  # gives the history of something in it, or says what that is
    NONE = 6


DIRECTED = (Relation.SUBSUMPTION, Relation.ELABORATION, Relation.DESCRIPTION)


@dataclass(frozen=True, slots=True)
class Links:
    """Pairs of sentences, by their numbers, with the `Relation` of each source to its target."""

    sources: Indices
    targets: Indices
    relations: Indices
