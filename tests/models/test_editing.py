import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.invented import PARTS, SUBJECTS, part_of, reviews, shop_table, small_model
from topicweft import Corpus, Document, TopicweftError, compare, edit, effects, evaluate, extract, load_model
from topicweft.analysis.suggestions import suggest_edits
from topicweft.models.methods import METHODS
from topicweft.reproduce.phrasectm.planted_text import invent_words

HERE = Path(__file__).parent
DEFAULTS = ["phrasectm-plus", "strtm-plus"]


def planted(subjects, n_documents, seed=0):
    """Each document is mostly of one subject, with a little of another, and with words that all of them share."""
    rng, documents = np.random.default_rng(seed), []
    odds = 1 / np.arange(2, 42) / (1 / np.arange(2, 42)).sum()

    def word(stem):
        number = rng.choice(40, p=odds)
        return f"{stem}{'bdfgk'[number % 5]}o{'lmnprtvz'[number // 5]}"

    truth = np.resize(subjects, n_documents)
    for number, subject in enumerate(truth):
        stems = [f"z{'aeiou'[subject % 5]}{'xq'[subject // 5]}u", f"z{'aeiou'[rng.integers(4)]}xu", "commu"]
        sentences = [" ".join(map(word, rng.choice(stems, 8, p=[0.55, 0.1, 0.35]))).capitalize() + "." for _ in "123"]
        documents.append(Document(str(number), tuple(sentences)))
    return Corpus(documents), truth


@cache
def of_subjects():
    corpus, truth = planted(range(4), 400)
    model = small_model("phrasectm-plus", 4).fit(corpus)
    return model, corpus, truth, [np.bincount(model.predict(corpus)[truth == one] + 1).argmax() - 1 for one in range(4)]


@cache
def of_reviews(method):
    return small_model(method, 4, max_iter=15).fit(reviews())


def terms(model, topic):
    table = model.topics(8)
    return table[table["number"] == topic].drop(columns="number").to_numpy().tolist()


def assert_untouched(old, new, pairs, corpus):
    before, after = old.transform(corpus), new.transform(corpus)
    for one, other in pairs:
        assert terms(new, other) == terms(old, one)
        assert new.topic_shares_[other] == old.topic_shares_[one]
        assert np.array_equal(after[:, other], before[:, one])


@pytest.mark.parametrize("method", METHODS)
def test_a_merge_is_the_sum_and_a_drop_gives_nothing_away(method, tmp_path):
    model, unseen = of_reviews(method), Corpus([*reviews(12, seed=5), Document("e", ()), Document("u", ("Qqq zzz.",))])
    edit(model, reviews(), merge=[[0, 2]], drop=[1], theme={"All": [0, 3]}).save(tmp_path / "new")
    new = load_model(tmp_path / "new")

    assert type(new) is type(model)
    assert (new.n_topics_, model.n_topics_, new.themes_) == (2, 4, {"All": [0, 1]})
    assert new.edits_ == [{"merge": [[0, 2]], "drop": [1], "theme": {"All": [0, 3]}}]
    assert new.transform(unseen)[:, 0] == pytest.approx(model.transform(unseen)[:, [0, 2]].sum(axis=1))
    assert new.topic_shares_[0] == pytest.approx(model.topic_shares_[[0, 2]].sum())
    assert_untouched(model, new, [(3, 1)], unseen)
    assert new.by_themes().infer(unseen, names=True)["All"].to_numpy() == pytest.approx(new.transform(unseen).sum(1))

    before, after = model.annotate(unseen), new.annotate(unseen)
    is_dropped, is_placed = before["topic_number"].eq(1).fillna(False), after["topic_number"].notna()
    assert set(after["status"][is_dropped]) <= {"no-topic"}
    assert (
        after["topic_number"][is_placed].tolist() == before["topic_number"][is_placed].map({0: 0, 2: 0, 3: 1}).tolist()
    )
    assert (after["probability"][is_placed] >= before["probability"][is_placed] - 1e-6).all()


@pytest.mark.parametrize("method", METHODS)
def test_the_halves_of_a_split_sum_to_the_topic(method):
    model = edit(of_reviews(method), reviews(), merge=[[0, 1, 2]])
    new, unseen = edit(model, reviews(), split=[0]), reviews(12, seed=5)
    assert new.transform(unseen)[:, [0, 2]].sum(axis=1) == pytest.approx(model.transform(unseen)[:, 0])
    assert new.topic_shares_[[0, 2]].sum() == pytest.approx(model.topic_shares_[0])
    assert_untouched(model, new, [(1, 1)], unseen)
    assert len(set(new.topic_names_)) == 3


def test_a_split_of_two_merged_subjects_finds_both():
    model, corpus, _, topics = of_subjects()
    merged = edit(model, corpus, merge=[topics[:2]])
    new, (unseen, truth) = edit(merged, corpus, split=min(topics[:2])), planted(range(2), 200, seed=1)
    halves = [min(topics[:2]), 3]
    halves = halves if new.predict(unseen[:1])[0] == halves[0] else halves[::-1]
    assert np.mean(new.predict(unseen) == np.array(halves)[truth]) > 0.95
    for half, stem in zip(halves, ("zaxu", "zexu"), strict=True):
        assert all(word.startswith(stem) for word, _ in new.top_words(5)[half])
        assert stem in new.topic_names_[half]


def test_a_split_of_two_merged_parts_finds_both_and_their_order():
    model = small_model("strtm-plus").fit(reviews(labelled=True), sentence_labels=True)
    merged = edit(model, reviews(200), merge=["purchase,trial"])
    assert merged.topic_names_ == ["purchase + trial", "verdict"]
    assert evaluate(merged, reviews(20, seed=3, labelled=True))["accuracy"] > 0.95
    assert merged.start_[0] == pytest.approx(model.start_[:2].sum())
    assert merged.transitions_[1] == pytest.approx([model.transitions_[2, :2].sum(), model.transitions_[2, 2]])

    # Without the subjects' words, which would split these sentences as well as the parts' do.
    about = {word for subject in SUBJECTS for term in subject for word in term.split()}
    plain = Corpus(
        Document(
            one.id, tuple(" ".join(w for w in text[:-1].split() if w not in about) + "." for text in one.sentences)
        )
        for one in reviews(200)
    )
    new = edit(merged, plain, split=["purchase + trial"])
    table = new.annotate(plain)
    found = table.groupby(table["text"].map(part_of))["topic_number"]
    numbers = found.agg(lambda topics: topics.mode()[0])
    assert sorted(numbers) == [0, 1, 2]
    assert (table["topic_number"] == table["text"].map(part_of).map(numbers)).mean() > 0.95
    assert new.start_[numbers["purchase"]] > 0.5
    assert (
        new.transitions_[numbers["purchase"], numbers["trial"]]
        > 5 * new.transitions_[numbers["trial"], numbers["purchase"]]
    )
    assert new.transitions_.sum(axis=1) == pytest.approx(1)
    assert new.top_terms(1)[numbers["trial"]][0][0] in PARTS["trial"]


@pytest.mark.parametrize("held_out", [[4], [4, 5]])
def test_added_topics_find_held_out_subjects_and_leave_the_rest(held_out, tmp_path):
    model, _, _, topics = of_subjects()
    edit(model, planted([*range(4), *held_out], 300, seed=2)[0], add=len(held_out)).save(tmp_path / "new")
    new, (unseen, truth) = load_model(tmp_path / "new"), planted(range(7), 350, seed=3)
    found = new.predict(unseen)
    for subject, stem in zip(held_out, ("zuxu", "zaqu"), strict=False):
        topic = np.bincount(found[truth == subject] + 1).argmax() - 1
        assert topic >= 4
        assert np.mean(found[truth == subject] == topic) >= 0.9
        assert np.mean(truth[found == topic] == subject) >= 0.9
        assert stem in new.topic_names_[topic]
    assert np.mean(found[truth == 6] == -1) >= 0.9  # a subject that it has still not seen
    assert_untouched(model, new, zip(topics, topics, strict=True), unseen.take(np.flatnonzero(truth < 4)))
    assert new.transform(unseen).sum(axis=1) == pytest.approx(1)


def test_an_added_part_takes_its_sentences_and_its_place():
    model, rng = small_model("strtm-plus").fit(reviews()), np.random.default_rng(0)
    words = ["refund", "courier", "warranty", "complaint", "helpline", "apology", "voucher", "receipt"]

    def with_complaints(seed):
        endings = (f"The {', '.join(rng.choice(words, 4))}." for _ in range(40))
        return Corpus(Document(one.id, (*one.sentences, next(endings))) for one in reviews(40, seed))

    new, unseen = edit(model, with_complaints(1), add=1), with_complaints(2)
    assert all((topics == 3).tolist() == [False] * (len(topics) - 1) + [True] for topics in new.predict(unseen))
    assert new.end_[3] > 0.9
    assert {term for term, _ in new.top_terms(5)[3]} <= set(words)
    assert new.transform(unseen).sum(axis=1) == pytest.approx(1)


def test_nothing_is_added_where_every_document_fits():
    model, corpus, *_ = of_subjects()
    with pytest.raises(TopicweftError, match="that no topic fits"):
        edit(model, corpus, add=1)


def test_the_documents_of_a_dropped_subject_have_no_topic_and_stay_in_the_base():
    model, corpus, truth, topics = of_subjects()
    new, is_dropped = edit(model, corpus, drop=topics[0]), model.predict(corpus) == topics[0]
    assert set(new.infer(corpus)["status"][is_dropped]) == {"no-topic"}
    assert set(new.predict(corpus)[is_dropped]) == {-1}
    assert not {one.id for one in extract(new, corpus, 0)} & {corpus[row].id for row in np.flatnonzero(is_dropped)}
    with pytest.raises(TopicweftError, match="that no topic fits"):
        edit(new, corpus, add=1)

    grouped = Corpus(corpus, metadata=[{"side": "ab"[int(subject < 2)]} for subject in truth])
    for table, columns in (
        (lambda one: compare(one, grouped, "side"), ["documents", "share"]),
        (
            lambda one: effects(one, grouped, "side"),
            ["estimate"],
        ),
    ):
        before = table(model).query(f"topic_number != {topics[0]}")
        assert table(new)[columns].to_numpy() == pytest.approx(before[columns].to_numpy())
    assert table(new)["corrected"].to_numpy() == pytest.approx(before["corrected"].to_numpy(), abs=0.03)


def test_scores_and_edges_follow():
    model, corpus, *_ = of_subjects()
    new = edit(model, corpus, merge=[[0, 1]])
    assert new.topic_quality_[1:] == model.topic_quality_[2:]
    assert new.topic_quality_[0].fidelity > 0.3
    assert np.array_equal(new.correlation_[1:, 1:], model.correlation_[2:, 2:])
    assert new.correlation_low_.shape == (3, 3)
    assert evaluate(new, corpus)["topics"][1]["fidelity"] == pytest.approx(
        evaluate(model, corpus)["topics"][2]["fidelity"]
    )


def test_themes_follow_later_edits_and_new_names():
    model, corpus, *_ = of_subjects()
    themed = edit(model, corpus, theme={"Two": [model.topic_names_[1], 3]})
    assert_untouched(model, themed, zip(range(4), range(4), strict=True), corpus)
    new = edit(themed, corpus, drop=0, split=3).rename({1: "Alone"})
    assert new.themes_ == {"Two": [0, 2, 3]}
    assert new.by_themes().topic_names_ == ["Two", "Alone"]
    assert new.by_themes().transform(corpus) == pytest.approx(themed.by_themes().transform(corpus)[:, [0, 2]])
    with pytest.raises(TopicweftError, match="joins the themes"):
        edit(edit(themed, corpus, theme={"One": 0}), corpus, merge=[[0, 1]])
    with pytest.raises(TopicweftError, match="no themes"):
        model.by_themes()


def test_names_with_commas_can_be_listed():
    model, corpus, *_ = of_subjects()
    model = model.model_.renamed({0: "oil, prices", 1: "oil", 2: "stocks, Wall Street"})
    assert edit(model, corpus, merge=["oil, prices,stocks, Wall Street", "2, 3"]).edits_ == [{"merge": [[0, 2, 3]]}]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "nothing to do"),
        ({"merge": [[1, 1]]}, "two or more"),
        ({"merge": [[1, 9]]}, "no topic 9"),
        ({"drop": "nonsense"}, "no topic 'nonsense'"),
        ({"drop": range(4)}, "every topic"),
        ({"merge": [[0, 1]], "drop": [1]}, "only one of"),
        ({"theme": {"a": [0, 1], "b": [1]}}, "only one of"),
        ({"theme": {" ": [0]}}, "needs a name"),
        ({"add": -1}, "whole number"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(asked, message):
    with pytest.raises(TopicweftError, match=message):
        edit(*of_subjects()[:2], **asked)


def test_text_that_cannot_teach_an_edit_is_refused():
    model, corpus, *_ = of_subjects()
    with pytest.raises(TopicweftError, match="knows no word"):
        edit(model, reviews(), merge=[[0, 1]])
    with pytest.raises(TopicweftError, match="a split needs"):
        edit(model, corpus[:8], split=0)
    with pytest.raises(TopicweftError, match="only its phrases"):
        edit(of_reviews("lda"), reviews(), add=1)


def test_a_model_with_vectors_needs_them_after_an_edit():
    corpus, truth = planted(range(4), 200)
    vectors = np.eye(8)[truth] + np.random.default_rng(0).normal(0, 0.1, (200, 8))
    model = small_model("phrasectm-plus", 4).fit(corpus, vectors=vectors)
    new = edit(model, corpus.with_vectors(vectors), merge=[[0, 1]], split=3)
    assert new.transform(corpus.with_vectors(vectors))[:, 1] == pytest.approx(model.infer(corpus, vectors)["topic_2"])
    with pytest.raises(TopicweftError, match="vectors"):
        new.infer(corpus)


def test_a_few_long_documents_are_split_by_their_passages():
    short = planted(range(4), 240)[0]
    ordered = [one for subject in range(4) for one in short[subject::4]]
    corpus = Corpus(Document(str(n), sum((one.sentences for one in ordered[n::6]), ())) for n in range(6))
    model = small_model("phrasectm-plus", 4).fit(corpus)
    assert model.passage_length_
    new = edit(edit(model, corpus, merge=[[0, 1]]), corpus, split=0)
    assert len({words[0][0][:4] for words in new.top_words(1)}) == 4
    assert new.transform(corpus) == pytest.approx(0.25, abs=0.08)


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("format_[12]/*.model")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_file_of_an_earlier_release_can_be_edited(path, tmp_path):
    model = load_model(path)
    edit(model, reviews(), merge=[[0, 1]]).save(tmp_path / "new")
    new = load_model(tmp_path / "new")
    assert new.transform(reviews(9))[:, 0] == pytest.approx(model.transform(reviews(9))[:, :2].sum(axis=1))
    assert_untouched(model, new, [(2, 1)], reviews(9))


def test_a_damaged_edit_is_refused(tmp_path):
    edit(*of_subjects()[:2], merge=[[0, 1]]).save(tmp_path / "new")
    with zipfile.ZipFile(tmp_path / "new") as old, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        header = json.loads(old.read("model.json"))
        header["edited"]["steps_"][0]["groups"][0] = [0, 17]
        for name in old.namelist():
            bad.writestr(name, json.dumps(header) if name == "model.json" else old.read(name))
    with pytest.raises(TopicweftError, match="damaged"):
        load_model(tmp_path / "bad")


@pytest.mark.parametrize("method", DEFAULTS)
def test_infer_can_name_its_columns(method):
    model, frame = of_reviews(method), shop_table(6).set_index("date")
    table = model.infer(frame, names=True)
    assert list(table) == ["id", "status", *model.topic_names_]
    assert table.index.equals(frame.index)
    assert np.array_equal(table.iloc[:, 2:], model.transform(frame))


def test_a_subject_that_was_cut_in_two_is_suggested_as_a_duplicate_and_no_other_pair():
    model, corpus, _, topics = of_subjects()
    assert suggest_edits(model.model_) == {"duplicates": [], "themes": {}}
    [pair] = suggest_edits(edit(model.model_, corpus, split=topics[0]))["duplicates"]
    assert pair["topics"] == [topics[0], 4]


def test_suggested_themes_are_the_planted_families():
    rng, words = np.random.default_rng(0), np.reshape(invent_words(16 * 12), (16, 12))
    texts = [", ".join([*rng.choice(words[n % 12], 10), *rng.choice(words[12 + n % 4], 5)]) for n in range(480)]
    model = small_model("phrasectm-plus", 12).fit(texts)
    families = sorted(sorted(model.predict(texts[family:12:4]).tolist()) for family in range(4))
    themes = suggest_edits(model.model_)["themes"]
    assert sorted(themes.values()) == families
    assert not suggest_edits(edit(model.model_, texts, theme=themes))["themes"]
