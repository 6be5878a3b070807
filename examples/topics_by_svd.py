"""An outside method for PhraseCTM's Figure 3: `python topics_by_svd.py INPUT TOPICS SEED OUTPUT`."""

import json
import sys
from pathlib import Path

from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

documents = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
vectorizer = TfidfVectorizer(analyzer=lambda document: document["phrases"])
svd = TruncatedSVD(int(sys.argv[2]), random_state=int(sys.argv[3])).fit(vectorizer.fit_transform(documents))
phrases = vectorizer.get_feature_names_out()

with Path(sys.argv[4]).open("w") as output:
    for axis in svd.components_:
        print(json.dumps(phrases[(-axis).argsort()[:10]].tolist()), file=output)
