from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from tests.models.structure.planted_chain import NAMES, TRANSITIONS, accuracy, planted_corpus, planted_topics
from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError, SettingsError
from topicweft.models.structure.estimators import StrTMPlus
from topicweft.reproduce.strtm.ablation import ABLATIONS, LABELS_ONLY, ORDERING_ONLY

CORPUS = planted_corpus()
LABELLED = planted_corpus(150, labelled=True)


@pytest.fixture(scope="module")
def model():
    return StrTMPlus(4).fit(CORPUS)


def test_planted_topics_and_transitions_are_recovered_in_document_order(model):
    assert model.converged_
    assert planted_topics(model) == [0, 1, 2, 3]
    assert accuracy(model, CORPUS, range(4)) > 0.94
    # These words are independent, so tempering undersells them and sharpens the transitions.
    np.testing.assert_allclose(model.transitions_, TRANSITIONS, atol=0.15)
    np.testing.assert_allclose(StrTMPlus(4, emission_weight=1).fit(CORPUS).transitions_, TRANSITIONS, atol=0.08)
    assert model.end_.argmax() == 3


def test_users_see_telling_words_and_no_clues(model):
    assert len(model.clue_codes_) > 0
    assert [term[:3] for term in model.topics(10)["term"]] == [name for name in NAMES for _ in range(10)]
    assert model.infer(["Quokka, 12!"])["status"].tolist() == ["unknown-words"]


def test_the_document_component_keeps_subjects_out_of_topics():
    rng = np.random.default_rng(0)

    def with_subject(document):
        subject = f" subject{rng.integers(3)}x"
        return replace(document, sentences=tuple(s + subject.join(["", *"abcdefgh"]) for s in document.sentences))

    corpus = Corpus(map(with_subject, CORPUS))
    shares = []
    for weight in (0.0, 0.25):
        words, topics = StrTMPlus(4, document_weight=weight, clues=False).fit(corpus).topic_terms()
        shares.append(topics[:, np.char.startswith(words, "subject")].sum(axis=1).mean())
    assert shares[1] < 0.8 * shares[0]


def test_clues_tell_apart_sentences_with_the_same_words():
    rng = np.random.default_rng(0)
    texts = {"question": "Is it open?", "answer": "It is open.", "price": "It is 12.50 open"}
    kinds = [rng.choice(list(texts), 2, replace=False).tolist() for _ in range(100)]
    corpus = Corpus(Document(str(n), tuple(map(texts.get, pair)), tuple(pair)) for n, pair in enumerate(kinds))
    fitted = StrTMPlus().fit(corpus)
    assert fitted.annotate(Corpus([Document("a", tuple(texts.values()))]))["topic"].tolist() == list(texts)


def test_a_labelled_document_uses_all_of_its_labels_and_no_other():
    fitted = StrTMPlus().fit(LABELLED)
    assert accuracy(fitted, LABELLED, range(4)) > 0.95
    document = Document("a", ("ant1 ant2 ant3.", "bee1 bee2 bee3.", "any1."), labels=("ant", "dog"))
    shares = fitted.transform(Corpus([document]))[0]
    assert shares[1] == shares[2] == 0
    assert min(shares[0], shares[3]) > 1 / 3 - 1e-9


def test_a_few_documents_without_a_label_identify_it():
    complete = [document for document in planted_corpus(1500, labelled=True) if len(document.labels) == 4]
    lacking = [next(d for d in LABELLED if set(NAMES) - set(d.labels) == {name}) for name in NAMES]
    corpus = Corpus(complete[:150] + lacking)
    assert accuracy(StrTMPlus().fit(corpus), corpus, range(4)) > 0.95


@pytest.mark.parametrize("first", [0, 30, 60])
def test_thirty_label_sets_put_the_names_on_the_right_topics(first):
    corpus = Corpus([*LABELLED[first : first + 30], *CORPUS])
    assert accuracy(StrTMPlus().fit(corpus), CORPUS, range(4)) > 0.9


@pytest.mark.parametrize("n_unlabelled", [0, 50])
def test_labels_that_always_go_together_are_refused_unless_seeds_tell_them_apart(n_unlabelled):
    labelled = [replace(one, labels=("x", "y", *["rare"] * (n < 2))) for n, one in enumerate(CORPUS[:20])]
    corpus = Corpus([*labelled, *CORPUS[20 : 20 + n_unlabelled]])
    with pytest.raises(InputError, match=r"cannot tell 'x', 'y' apart.*--seed-words.*--sentence-labels"):
        StrTMPlus().fit(corpus)
    assert StrTMPlus(seed_words={"x": ["ant1"]}).fit(corpus).labels_ == ["rare", "x", "y"]


@pytest.mark.parametrize("n_sets", [30, 150])
def test_a_rare_label_takes_little_more_than_its_sets_allow(n_sets):
    labelled = [replace(one, labels=(*one.labels, *["rare"] * (n < 3))) for n, one in enumerate(LABELLED[:n_sets])]
    fitted = StrTMPlus().fit(Corpus([*labelled, *CORPUS[n_sets:150]]))
    assert (fitted.annotate(CORPUS)["topic"] == "rare").mean() < 2 * 3 / (4.5 * n_sets)


@pytest.mark.parametrize("settings", [{"n_topics": 4}, {"null_topic": True, "null_weight": 1}])
def test_a_free_topic_or_null_takes_the_sentences_that_no_label_describes(settings):
    corpus = Corpus(replace(d, labels=tuple(sorted(set(d.labels) - {"cat"}))) for d in LABELLED)
    assert accuracy(StrTMPlus(**settings).fit(corpus), corpus, [0, 1, 3, 2]) > 0.9


def test_scores_follow_the_candidate_order_and_not_the_input_order(model):
    sentences = CORPUS[0].sentences[:4]
    orders = np.array(list(permutations(range(4))))
    rearranged = Corpus(Document("a", tuple(sentences[i] for i in order)) for order in orders)
    scorers = list(model.order_scorers(rearranged))
    np.testing.assert_allclose([scorer.score(orders[:1])[0] for scorer in scorers], scorers[0].score(orders))


def test_the_place_term_orders_what_one_topic_cannot():
    corpus = Corpus(Document(str(n), ("Dear all.", "Some news.", "More gossip.", "Yours truly.")) for n in range(30))
    shuffled = Corpus([Document("a", ("More gossip.", "Yours truly.", "Dear all.", "Some news."))])
    assert StrTMPlus(1).fit(corpus).order(shuffled)["order"][0] == [2, 3, 0, 1]


def test_a_first_mention_comes_before_a_later_one_even_of_an_unknown_word():
    def story(name, other):
        return (f"We met a {name} and the {other}.", f"We met the {name} and a {other}x.")

    names = ["".join(letters) for letters in permutations("bcdfgh", 5)]
    corpus = Corpus(Document(str(n), story(names[n], names[-n - 1][::-1].replace("b", "k"))) for n in range(150))
    fitted = StrTMPlus(1, place_weight=0, clues=False).fit(corpus)
    later, first = "We met the quokka and a zebra.", "We met a quokka and the llama."
    assert fitted.order(Corpus([Document("a", (later, first)), Document("b", (first, later))]))["order"].tolist() == [
        [1, 0],
        [0, 1],
    ]


def test_the_cohesion_term_joins_sentences_that_share_words():
    fitted = StrTMPlus(1, place_weight=0, precedence_weight=0).fit(CORPUS[:50])
    linked = ("ant1 ant2.", "ant2 bee1.", "bee1 cat1.", "cat1 dog1.", "dog1 dog2.")
    assert fitted.order(Corpus([Document("a", linked)]))["order"][0] in ([0, 1, 2, 3, 4], [4, 3, 2, 1, 0])


@pytest.mark.parametrize("title", ABLATIONS)
def test_each_ablation_changes_only_the_tasks_that_it_claims_to(title):
    worded = [replace(d, sentences=tuple(f"The {s}" for s in d.sentences)) for d in [*LABELLED[:30], *CORPUS[30:40]]]

    def answers(**settings):
        labelled = StrTMPlus(5, null_topic=True, max_iter=3, **settings).fit(Corpus(worded))
        unlabelled = StrTMPlus(4, null_topic=True, max_iter=3, **settings).fit(Corpus(worded).without_labels())
        scorer = next(unlabelled.order_scorers(CORPUS[:1]))
        return labelled.transform(Corpus(worded)), scorer.score(np.arange(len(CORPUS[0].sentences))[None])

    (setting,) = ABLATIONS[title]
    same_labels, same_order = map(np.array_equal, answers(), answers(**ABLATIONS[title]))
    assert (same_labels, same_order) == (setting in ORDERING_ONLY, setting in LABELS_ONLY)


def test_a_weight_for_a_topic_that_is_not_there_is_refused():
    with pytest.raises(SettingsError, match="no effect without null_topic"):
        StrTMPlus(null_weight=1).fit(CORPUS)


def test_weights_that_leave_no_background_are_refused():
    with pytest.raises(SettingsError, match="document_weight"):
        StrTMPlus(pi=0.8, document_weight=0.3).fit(CORPUS)
