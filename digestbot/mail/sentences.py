"""Cuts prose into sentences."""

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

_PARAMETERS = PunktParameters()
_PARAMETERS.abbrev_types = {"e.g", "i.e", "etc", "vs", "mr", "dr", "cf"}
_PUNKT = PunktSentenceTokenizer(_PARAMETERS)


def split_sentences(paragraph: str, language: str) -> list[str]:
    return list(_PUNKT.tokenize(" ".join(paragraph.split())))
