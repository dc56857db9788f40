"""The English words that the features count."""

import re

# The paper's Table 3. Of a pair such as "either ... or" the second half is counted, being listed itself.
_CONJUNCTIONS = (
    "whether or not", "in order that", "even though", "not only", "but also", "now that", "so that",
    "even if", "only if", "in case", "because", "since", "as", "so", "why", "although", "though", "whereas",
    "while", "but", "if", "unless", "whether", "after", "and", "before", "for", "nor", "once", "until",
    "when", "whenever", "where", "wherever", "yet", "or",
)  # fmt: skip
CONJUNCTION = re.compile(rf"\b(?:{'|'.join(_CONJUNCTIONS)})\b")

DENIAL = re.compile(r"\b(?:not|no|never|cannot|none|nothing|neither|nor)\b|n['’]t\b")

# Common nouns of the kinds that the paper's Table 2 takes from FrameNet.
_ENTITY_NOUNS = {
    "person": """person people man men woman women lady boy girl child children friend father mother sister
        brother wife husband parent officer journalist director producer captain chairman president chief
        leader manager neighbour neighbor author developer maintainer user member student teacher engineer
        programmer customer reviewer owner admin administrator contributor""",
    "organization": """company corporation firm business government agency committee council board team
        foundation university vendor army navy military police court""",
    "location": """building airport house office land estate museum college headquarters venue west east
        north south village town city country region street road""",
    "time": "morning afternoon evening night noon midnight hour minute time",
    "date": "today yesterday tomorrow day week weekend month year decade winter spring summer autumn",
    "money": "money cash fund dollar euro cent price budget",
    "percent": "percent",
}
ENTITY_NOUNS = frozenset(
    noun + ending for nouns in _ENTITY_NOUNS.values() for noun in nouns.split() for ending in ("", "s")
)
