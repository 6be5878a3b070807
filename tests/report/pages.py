"""Models and text for the report's tests."""

import base64
import html
import json
import re
import zlib
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pandas as pd

from tests.invented import PHRASES, SUBJECTS, reviews, small_model
from topicweft.corpus import Corpus, Document
from topicweft.report.page import write_report

MARKUP = "</script><script>document.title='run'</script><!--\"'><img src=x>&amp; $x_1$"


def awkward_report(family):
    """A model and a corpus with markup in every document, id, term and name, and one empty and one unknown document."""
    if family == "structure":
        model = small_model("strtm").fit(reviews(labelled=True))
        terms = model.vocabulary_
    else:
        model = small_model("phrasectm", phrases=PHRASES).fit(reviews())
        model.correlation_ = np.array([[1, 0.6, 0.2], [0.6, 1, -0.4], [0.2, -0.4, 1]])
        terms = model.phrase_list_
    marked = [f"{term} {MARKUP}" for term in terms], model.topic_terms()[1]
    model.rename({number: f"name {number} {MARKUP}" for number in range(3)})
    model.stability_ = np.array([0.25, 0.75, 0.5])
    model.k_evidence_ = [
        {"n_topics": 2, "held_out": -5.125, "coherence": None, "diversity": 1.0, "chosen": False},
        {"n_topics": 3, "held_out": -4.875, "coherence": 0.25, "diversity": 0.875, "chosen": True},
    ]
    model = model.model_
    object.__setattr__(model, "topic_terms", lambda: marked)
    documents = [Document(f"{d.id} {MARKUP}", tuple(f"{s} {MARKUP}" for s in d.sentences)) for d in reviews(30)]
    documents[9] = Document(documents[9].id, documents[9].sentences[::-1])
    return model, Corpus([*documents, Document("empty", ()), Document("unknown", ("Zzyzx.",))])


def unpacked(source):
    """The compressed documents of a page, as JSON."""
    packs = re.findall(r'<script class="pack"[^>]*>(.*?)</script>', source)
    return [zlib.decompress(base64.b64decode(pack)).decode() for pack in packs]


class Page(HTMLParser):
    """A report as a browser would split it up."""

    def __init__(self, model, corpus, folder, **options):
        super().__init__()
        self.tags, self.comments, self.text = [], [], ""
        write_report(model, corpus, folder / "report.html", **options)
        self.source = (folder / "report.html").read_text(encoding="utf-8")
        self.feed(self.source)
        self.documents = [one for pack in unpacked(self.source) for one in json.loads(pack)]
        opening = re.search(r'<ul id="findings">(.*?)</ul>', self.source, re.DOTALL)[1]
        self.findings = [html.unescape(re.sub("<.*?>", "", one)) for one in re.findall("<li>(.*?)</li>", opening)]
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_comment(self, comment):
        self.comments.append(comment)

    def handle_data(self, text):
        if self.cdata_elem is None:
            self.text += f" {text}"
        elif self.tags[-1][1].get("id") == "data":
            self.data = json.loads(text)


@cache
def subject_model():
    """Its topics are named coffee, bikes and routers."""
    model = small_model("phraselda", phrases=PHRASES).fit(survey())
    numbers = model.predict([", ".join(subject) for subject in SUBJECTS]).tolist()
    assert sorted(numbers) == [0, 1, 2]
    return model.rename(dict(zip(numbers, ["coffee", "bikes", "routers"], strict=True)))


def survey(n_answers=480):
    """The treated write more of coffee, and alone say "roast". The West favours bikes, and routers rise in July."""
    rng, rows = np.random.default_rng(0), []
    for number in range(n_answers):
        is_treated, region = number % 2, rng.choice(["East", "North", "West"])
        date = pd.Timestamp("2024-01-01") + pd.Timedelta(days=int(rng.integers(360)))
        odds = np.array([1 + 2 * is_treated, 1 + 3 * (region == "West"), 0.3 + 4 * (date.month >= 7)])
        subject = SUBJECTS[rng.choice(3, p=odds / odds.sum())]
        terms = rng.choice([term for term in subject if is_treated or term != "roast"], 6)
        rows.append(
            {
                "id": f"a{number}",
                "title": f"Answer number {number}",
                "text": "The {}, {} and {}.\nAlso {}, {} or {}.".format(*terms),
                "arm": "Treated" if is_treated else "Control",
                "region": region,
                "date": date,
                "luck": rng.choice(list("abcd")),
                "age": int(rng.integers(20, 60)) + 15 * (subject is SUBJECTS[1]),
            }
        )
    return pd.DataFrame(rows)
