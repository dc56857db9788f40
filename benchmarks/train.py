"""Rebuilds all the weights that digestbot ships.

python -m benchmarks.train [--data FOLDER]
"""

import argparse

from benchmarks import ranker_training, relations, topics
from benchmarks.gold import data_option, load_summaries
from digestbot.summarize import ranking
from digestbot.summarize.rhetorical import classifier


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    data = parser.parse_args().data
    # The ranking reads each thread's topics, so those come first.
    topics.train(data)
    ranker_training.train(ranker_training.read_examples(load_summaries(data))).save(ranking.WEIGHTS)
    relations.train(data)
    for path in (topics.WEIGHTS, ranking.WEIGHTS, classifier.WEIGHTS):
        print(f"{path}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
