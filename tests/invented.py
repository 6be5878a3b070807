"""A small made-up corpus of shop reviews, with three parts in a fixed order and three subjects."""

import numpy as np
import pandas as pd

from topicweft.corpus import Corpus, Document
from topicweft.models.loading import make_model
from topicweft.models.methods import METHODS

PARTS = {
    "purchase": ["ordered", "bought", "delivered", "parcel", "arrived", "paid"],
    "trial": ["tested", "tried", "measured", "compared", "weeks", "daily"],
    "verdict": ["recommend", "overall", "stars", "worth", "verdict", "happy"],
}
SUBJECTS = [
    ["coffee grinder", "milk frother", "espresso machine", "water filter", "café", "beans", "brew", "roast"],
    ["mountain bike", "disc brakes", "chain oil", "saddle bag", "trail", "gears", "pedal", "tyre"],
    ["wireless router", "cable modem", "signal strength", "guest network", "firmware", "ports", "range", "ping"],
]
PHRASES = [term for subject in SUBJECTS for term in subject if " " in term]


def reviews(n_documents=60, seed=0, labelled=False):
    rng = np.random.default_rng(seed)
    documents = []
    for number in range(n_documents):
        subject = SUBJECTS[number % len(SUBJECTS)]
        parts = [part for part in PARTS for _ in range(rng.integers(1, 3))]
        if labelled:
            missing = rng.choice([*PARTS, "nothing"])
            parts = [part for part in parts if part != missing]
        sentences = []
        for part in parts:
            (first, second, third), (one, other) = rng.choice(PARTS[part], 3), rng.choice(subject, 2)
            sentences.append(f"{first.capitalize()} the {one} and {second}, then {third} with a {other}.")
        labels = tuple(sorted(set(parts))) if labelled else ()
        documents.append(Document(f"r{number}", tuple(sentences), labels, tuple(parts) if labelled else None))
    return Corpus(documents)


def shop_table(n_documents=60):
    """The reviews as a spreadsheet. The North shop has all those about coffee, and no other."""
    documents = reviews(n_documents)
    return pd.DataFrame(
        {
            "id": [document.id for document in documents],
            "review": [document.text for document in documents],
            "shop": ["South" if number % 3 else "North" for number in range(n_documents)],
            "date": pd.date_range("2024-01-01", periods=n_documents, freq="5D"),
        }
    )


def small_model(method, n_topics=3, **settings):
    mines = METHODS[method].family == "phrases" and method not in ("tng", "word-ctm") and "phrases" not in settings
    mining = {"miner": "builtin"} if mines else {}
    return make_model(method, **{"n_topics": n_topics, "n_threads": 1, **mining, **settings})


def part_of(sentence):
    """The label that a reader would give a sentence of `reviews`."""
    return next(part for part, words in PARTS.items() if sentence.split()[0].lower() in words)
