"""What a user of sumy would write to summarize each thread of an mbox: python sumy_user.py MBOX

It drops quoted lines and signatures first, which spares LexRank most of its pairs of sentences.
"""

import mailbox
import re
import sys
from collections import defaultdict

from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

SENTENCES = 7


class Tokenizer:
    """sumy's own, but for Punkt's trained model, which needs a download."""

    language = "english"
    to_sentences = PunktSentenceTokenizer().tokenize
    _split = NLTKWordTokenizer().tokenize
    _is_word = re.compile(r"[^\W\d_](?:[^\W\d_]|['-])*").fullmatch

    def to_words(self, sentence):
        return tuple(filter(self._is_word, self._split(sentence)))


def own_words(message):
    part = next((part for part in message.walk() if part.get_content_type() == "text/plain"), None)
    text = part.get_payload(decode=True).decode(errors="replace") if part else ""
    lines = text.partition("\n-- \n")[0].splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith(">") and "wrote:" not in line)


def main():
    root_of, threads = {}, defaultdict(list)
    for message in mailbox.mbox(sys.argv[1], create=False):
        named = (str(message[name]) for name in ("in-reply-to", "references", "message-id"))
        ids = re.findall(r"<[^>]+>", " ".join(named))
        root = next((root_of[one] for one in ids if one in root_of), len(root_of))
        root_of |= dict.fromkeys(ids, root)
        threads[root].append(own_words(message))
    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    for texts in threads.values():
        document = PlaintextParser.from_string("\n\n".join(texts), Tokenizer()).document
        print(*summarizer(document, SENTENCES), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
