"""`python -m topicweft.models.warm_up` fills the cache of kernels, so that no first fit need wait for the compiler."""

import logging
import random
import sys

from topicweft.corpus import Corpus, Document
from topicweft.models.methods import METHODS
from topicweft.models.recipes import fit_model, make_settings
from topicweft.runtime.processes import map_in_processes, using_processes
from topicweft.runtime.startup import start_command


def _use(method: str) -> None:
    """Fit a model to made-up text, and apply it."""
    logging.getLogger("topicweft").setLevel(logging.ERROR)
    rng, phrases = random.Random(0), [f"a{letter} b{letter}" for letter in "cdefghijklmnopqrstuvwxyz"]
    corpus = Corpus(
        Document(str(number), tuple(", ".join(rng.sample(phrases, 2)) for _ in range(number % 9 + 1)), labels)
        for number, labels in enumerate([("one",), ("two",), ("one", "two")] * 15)
    )
    for documents in corpus.without_labels(), corpus:
        model = fit_model(make_settings(method, n_topics=3, max_iter=6, n_threads=1), documents)
        model.annotate(documents)
        if hasattr(model, "order"):
            model.order(documents)


if __name__ == "__main__":
    start_command()
    with using_processes(None):
        map_in_processes(_use, list(METHODS), characters=sys.maxsize)
