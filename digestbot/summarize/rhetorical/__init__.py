"""Zahri, Fukumoto, Matsuyoshi and Ong, "Exploiting Rhetorical Relations to Multiple Documents Text
Summarization" (IJNSA 7(2), 2015). `docs/rhetorical.md` lists the departures from it.
"""

from digestbot.summarize.rhetorical.classifier import classify_pairs
from digestbot.summarize.rhetorical.relations import Links, Relation
from digestbot.summarize.rhetorical.scoring import score_sentences

__all__ = ["Links", "Relation", "classify_pairs", "score_sentences"]
