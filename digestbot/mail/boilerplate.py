"""Footers, disclaimers and signatures, learned from what repeats."""

from collections.abc import Sequence

from digestbot.model.mail import Mail


def learn_boilerplate(mails: Sequence[Mail]) -> frozenset[str]:
    return frozenset()
