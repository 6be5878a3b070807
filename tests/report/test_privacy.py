"""A report without the documents shows no term that only a few of them hold."""

import base64
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.invented import reviews, small_model
from topicweft import Corpus, load_model, write_report

SECRET = "Hunter swordfish, swordfish tango, hunter swordfish and swordfish tango."
CORPUS = Corpus(
    replace(one, sentences=(*one.sentences, *[SECRET] * 6)) if number < 4 else one
    for number, one in enumerate(reviews(36))
)


@pytest.fixture
def page(tmp_path):
    """All that a report holds, its downloads included, and its topics."""

    def page(model, corpus=None):
        write_report(model, corpus, tmp_path / "report.html")
        text = (tmp_path / "report.html").read_text(encoding="utf-8")
        topics = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', text, re.DOTALL)[1])["topics"]
        return text + "".join(base64.b64decode(one).decode() for one in re.findall(r";base64,([\w+/=]+)", text)), topics

    return page


@pytest.mark.parametrize("method", ["strtm-plus", "strtm", "phrasectm-plus", "phraselda", "tng", "word-ctm"])
def test_a_rare_term_is_shown_only_beside_the_documents(page, method):
    model = small_model(method, 4, max_iter=10, boilerplate_documents=None).fit(CORPUS)
    assert "swordfish" in str(page(model, CORPUS)[1]).lower()
    text, topics = page(model)
    assert not re.search("(?i)swordfish|hunter|tango", text)
    assert sum(len(topic["terms"]) for topic in topics) > 10


def test_a_name_loses_its_rare_terms_but_a_seeded_topic_keeps_its_own(page):
    model = small_model("strtm", 5, seed_words={"tango": ["recommend"]}, boilerplate_documents=None).fit(CORPUS)
    model.rename({1: "swordfish, coffee", 2: "swordfish, coffee (2)", 3: "hunter", 4: "Our own words"})
    topics = page(model)[1]
    names = [topic["name"] for topic in topics]
    assert names[:3] + names[4:] == ["tango", "coffee", "coffee (2)", "Our own words"]
    assert set(names[3].split(", ")) <= {term for term, _ in topics[3]["terms"]}
    assert model.topic_names_[3] == "hunter"


@pytest.mark.parametrize("method", ["strtm-plus", "phrasectm-plus"])
def test_an_older_file_does_not_know_which_terms_are_rare_so_none_is_shown(page, method, caplog):
    model = load_model(Path(__file__).parents[1] / f"models/format_2/{method}.model")
    text, topics = page(model)
    assert not any(topic["terms"] or topic.get("words") for topic in topics)
    assert [topic["name"] for topic in topics] == [f"topic {number}" for number in range(len(topics))]
    assert "did not record which" in text and "give INPUT" in caplog.text
