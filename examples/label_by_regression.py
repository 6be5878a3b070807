"""An outside method for strTM's Table 3: `python label_by_regression.py TRAIN TEST OUTPUT`.

Each sentence is an example of every label that its document has. A test sentence gets the likeliest label that its own
document allows.
"""

import json
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

train, test = ([json.loads(line) for line in Path(name).read_text().splitlines()] for name in sys.argv[1:3])
examples = [(text, label) for document in train for text in document["sentences"] for label in document["labels"]]
model = make_pipeline(TfidfVectorizer(), RidgeClassifier(class_weight="balanced")).fit(*zip(*examples, strict=True))

with Path(sys.argv[3]).open("w") as output:
    for document in test:
        allowed = document["labels"] or model.classes_
        labels = []
        for row in model.decision_function(document["sentences"]):
            scores = dict(zip(model.classes_, row if row.ndim else (-row, row), strict=True))
            labels.append(max(allowed, key=lambda label: scores.get(label, -1)))
        print(json.dumps(labels), file=output)
