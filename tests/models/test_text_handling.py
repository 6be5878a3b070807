"""What the models make of languages, stop phrases, seed phrases and boilerplate."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from tests.invented import reviews, small_model
from topicweft import Corpus, load_model, read_corpus, typical_sentences
from topicweft.cli.app import app
from topicweft.models.methods import methods_of
from topicweft.text.boilerplate import fingerprints

FAMILIES = ["strtm-plus", "phrasectm"]


def with_footer(corpus, first_year=1990):
    return Corpus(
        replace(one, sentences=(*one.sentences, f"Posted on Shopfinder in {first_year + n}."), sentence_labels=None)
        for n, one in enumerate(corpus)
    )


def saved_and_loaded(model, tmp_path):
    model.save(tmp_path / "saved.model")
    return load_model(tmp_path / "saved.model")


def chinese(n_documents=40):
    rng = np.random.default_rng(0)
    subjects = [["会议室", "地铁", "酒店", "早餐"], ["人工智能", "手机", "电池", "快递"]]
    return ["这个{}和{}，以及我们的{}。".format(*rng.choice(subjects[n % 2], 3)) for n in range(n_documents)]


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("method", FAMILIES)
def test_boilerplate_changes_nothing_but_its_own_rows(method, sharded, tmp_path):
    plain, model = (small_model(method, work_dir=tmp_path / name if sharded else None) for name in "ab")
    plain.fit(reviews())
    model = saved_and_loaded(model.fit(with_footer(reviews())), tmp_path)
    assert model.boilerplate_ == fingerprints(["posted on shopfinder in #"])
    assert model.vocabulary_ == plain.vocabulary_

    new = reviews(10, seed=1)
    footed = with_footer(new, 2100)
    np.testing.assert_allclose(model.transform(footed), plain.transform(new), atol=0.02)
    assert model.score(footed) == model.score(new)
    table = model.annotate(footed)
    is_footer = table["text"].str.startswith("Posted")
    assert is_footer.sum() == 10
    assert (table["status"] == "boilerplate").tolist() == table["topic"].isna().tolist() == is_footer.tolist()
    assert model.annotate(["Posted on Shopfinder in 7."])["status"].tolist() == ["boilerplate"]
    assert not typical_sentences(model, footed)["text"].str.startswith("Posted").any()


def test_boilerplate_keeps_its_place_in_an_order_and_can_be_kept():
    model = small_model("strtm-plus").fit(with_footer(reviews()))
    text = "Happy and worth the stars. Posted on Shopfinder in 7. Ordered and paid, parcel arrived."
    assert model.order([text, ""])["order"].tolist() == [[2, 1, 0], []]
    assert "shopfinder" in model.set_params(boilerplate_documents=None).fit(with_footer(reviews())).vocabulary_


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("method", ["strtm", "phrasectm"])
def test_default_stop_words_follow_the_corpus(method, sharded, tmp_path):
    texts = [one.text.replace(" and ", " und ") for one in reviews()]
    model = clone(small_model(method, work_dir=tmp_path / "work" if sharded else None))
    model = saved_and_loaded(model.fit(read_corpus(texts, language="de")), tmp_path)
    assert (model.language_, "und" in model.vocabulary_, "the" in model.vocabulary_) == ("de", False, False)
    assert model.stop_words == "en"
    assert "und" in model.fit(read_corpus(texts, language="de")).stop_words_
    assert "und" in model.set_params(stop_words="en").fit(read_corpus(texts, language="de")).vocabulary_


def test_new_text_is_cut_by_the_models_language(tmp_path):
    corpus = read_corpus([f"{one.text} Işık {one.id}." for one in reviews()], language="tr")
    model = saved_and_loaded(small_model("strtm").fit(corpus), tmp_path)
    assert "ışık" in model.vocabulary_
    assert model.infer(read_corpus(["IŞIK"]))["status"].tolist() == ["ok"]


def test_names_pass_over_the_stop_words_of_the_texts_script():
    names = small_model("strtm-plus", 2).fit(chinese()).topic_names_
    assert set(", ".join(names).split(", ")).isdisjoint({"这个", "和", "以及", "我们", "的"})


def test_chinese_terms_are_whole_and_have_no_spaces():
    model = small_model("phrasectm", 2).fit(chinese())
    assert set(model.topics()["term"]) == {"会议室", "地铁", "酒店", "早餐", "人工智能", "手机", "电池", "快递"}
    assert all(" " not in name.replace(", ", "") for name in model.topic_names_)


@pytest.mark.parametrize("method", ["strtm-plus", "phrasectm", "tng"])
def test_a_stop_phrase_is_left_out_in_fitting_and_afterwards(method):
    texts = [f"{one.text} Coffee, {one.id}." for one in reviews()]
    model = small_model(method, extra_stop_words=["Coffee Grinder"]).fit(texts)
    assert "grinder" not in model.vocabulary_
    assert model.infer(["coffee grinder", "coffee"])["status"].tolist() == ["unknown-words", "ok"]


@pytest.mark.parametrize("method", methods_of("structure"))
def test_a_seed_phrase_seeds_only_itself(method):
    model = small_model(method, seed_words={"gear": ["the coffee grinder", "café"]}, max_iter=2).fit(reviews())
    assert {model.vocabulary_[term] for term in np.flatnonzero(model.model_.lexicon.seeds())} == {
        "the coffee grinder",
        "café",
    }
    data = model.model_.lexicon.encode(read_corpus(["Beans. The coffee grinder. The coffee, grinder."]))
    assert data.counts[:, [model.vocabulary_.index("the coffee grinder")]].toarray().ravel().tolist() == [0, 1, 0]


@pytest.mark.parametrize(("seed", "mark"), [("end of the lease", "lease"), ("air conditioning", "conditioning")])
def test_a_seed_phrase_gathers_the_sentences_on_its_subject(seed, mark):
    parts = [
        ["The view of the lake is wide.", "Breathe fresh air in the hills."],
        ["It has air conditioning upstairs.", "There is air conditioning throughout."],
        ["The end of the lease is in May.", "Notice ends our lease in May."],
        ["Call the office of the agent.", "Book a viewing today."],
    ]
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(part) for part in parts) for _ in range(60)]
    table = small_model("strtm-plus", 4, seed_words={"seeded": [seed]}).fit(texts).annotate(texts)
    assert (table["topic"] == "seeded").tolist() == table["text"].str.contains(mark).tolist()


def test_the_content_words_of_an_absent_seed_phrase_stand_in(caplog):
    model = small_model("strtm-plus", seed_words={"gear": ["the pedal tyre"]}, max_iter=2).fit(reviews())
    assert {model.vocabulary_[term] for term in np.flatnonzero(model.model_.lexicon.seeds())} == {"pedal", "tyre"}
    assert "its words stand in: pedal, tyre" in caplog.text


def test_the_command_adds_stop_words_and_reports_what_it_found(tmp_path, caplog):
    caplog.set_level("INFO", "topicweft")
    corpus, words, model = (tmp_path / name for name in ("corpus.jsonl", "words.txt", "m.model"))
    with_footer(reviews()).take([*range(60), 0]).save(corpus)
    words.write_text("beans\nmountain bike\nbrew roast\n")
    arguments = ["fit", "structure", str(corpus), "--method", "strtm", "-k", "3", "--threads", "1", "-o", str(model)]
    app([*arguments, "--extra-stop-words", str(words)], standalone_mode=False)
    assert not {"the", "beans", "bike"} & set(load_model(model).vocabulary_)
    for message in "1 of 61 documents are duplicates", "boilerplate: posted on shopfinder", "such as 'brew roast'":
        assert message in caplog.text
    assert "replace the language's list" not in caplog.text
    app([*arguments, "--stop-words", str(words)], standalone_mode=False)
    assert "replace the language's list" in caplog.text
