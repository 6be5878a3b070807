"""What the default models make of text as people write it, from the fit to the saved file."""

import numpy as np
import pytest

from tests.invented import reviews, small_model
from topicweft import TopicweftError, load_model

FRAMES = {
    "en": ["We need the {} more than the {}.", "It is the {} or the {}.", "Both our {} and the {} are here."],
    "es": ["No es el {} ni el {}.", "Hay un {} y un {} para todos.", "Lo que tenemos es {} pero sin {}."],
    "fr": ["Ce n'est ni le {} ni le {}.", "Il y a un {} et un {} pour nous.", "Nous avons le {} mais pas le {}."],
    "ru": ["Не было ни {}, ни {}.", "У нас нет {} и {}.", "Это только для {} или для {}."],
}
SUBJECTS = {
    "en": [
        ["battery pack", "battery packs", "USB cable", "USB cables", "charger", "charger's"],
        ["North Korea", "Belt and Road Initiative", "NATO", "embassy", "embassies"],
        ["delivery date", "delivered parcel", "shipping label", "shipped box", "courier"],
    ],
    "es": [
        ["trabajo precario", "empleo juvenil", "trabajos precarios", "salario", "salarios"],
        ["proyecto de ley", "Unión Europea", "senado", "diputado", "diputados"],
        ["autobús urbano", "billete", "billetes", "tren nocturno", "trenes"],
    ],
    "fr": [
        ["tramway bondé", "gare routière", "chauffeur"],
        ["jardin public", "banc cassé"],
        ["vaccin", "bilan sanguin"],
    ],
    "ru": [
        ["врача", "врачом", "врачей", "укола", "уколов", "рецепта"],
        ["поезда", "поездом", "вагона", "вагонов", "билета"],
        ["урока", "уроков", "класса", "классом", "экзамена"],
    ],
}


def texts(language, n_documents=90):
    rng = np.random.default_rng(0)
    return [
        " ".join(
            rng.choice(FRAMES[language]).format(*rng.choice(SUBJECTS[language][n % 3], 2, False)) for _ in range(3)
        )
        for n in range(n_documents)
    ]


def fit(corpus, n_topics=3, method="phrasectm-plus", **settings):
    return small_model(method, n_topics, **settings).fit(corpus)


def shown(model):
    lists = [*model.top_terms(20), *(model.top_words(20) if hasattr(model, "top_words_") else [])]
    return {term for terms in lists for term, _ in terms} | set(", ".join(model.topic_names_).split(", "))


@pytest.mark.parametrize(
    ("language", "wanted", "forms"),
    [
        ("en", {"North Korea", "Belt and Road Initiative", "NATO"}, {"battery pack", "battery packs"}),
        ("es", {"empleo juvenil", "proyecto de ley", "Unión Europea", "empleo"}, {"billete", "billetes"}),
        ("ru", {"рецепта", "билета"}, {"врача", "врачом", "врачей"}),
    ],
)
def test_terms_are_whole_written_as_in_the_text_and_in_one_form(language, wanted, forms, tmp_path):
    model = fit(texts(language))
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded.language_ == language
    assert shown(loaded) == shown(model) >= wanted
    assert len(shown(model) & forms) == 1
    assert len(set(map(tuple, loaded.transform(sorted(forms)).round(6)))) == 1
    np.testing.assert_array_equal(loaded.transform(texts(language)), model.transform(texts(language)))


def test_an_inflection_that_the_fit_never_saw_is_known():
    model = fit(texts("ru"))
    np.testing.assert_array_equal(model.transform(["врачами"]), model.transform(["врача"]))


@pytest.mark.parametrize("method", ["phrasectm-plus", "strtm-plus"])
@pytest.mark.parametrize(("english", "language"), [(90, None), (0, "en")])
def test_no_name_has_a_function_word_of_another_language(method, english, language, caplog):
    model = fit(texts("en", english) + texts("fr", 30), 4, method, language=language)
    words = shown(model) if method == "phrasectm-plus" else ", ".join(model.topic_names_).split(", ")
    assert not {"le", "un", "il", "ni", "et", "nous", "pour", "mais"} & set(words)
    assert model.language_ == "en"
    assert ("but is in French" in caplog.text) == (language == "en")


def test_a_fit_from_shards_finds_the_language_and_the_forms(tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(texts("es")), encoding="utf-8")
    model = fit(tmp_path / "texts.txt", work_dir=tmp_path / "work", sample_words=1500)
    assert (model.language_, "Unión Europea" in shown(model)) == ("es", True)
    assert len({"billete", "billetes"} & set(model.vocabulary_)) == 1


@pytest.mark.parametrize(
    ("language", "template", "unwanted"),
    [
        ("en", r"RT @user{}: {}\nThe end", {"rt", "user0", "nthe"}),
        ("en", "[00:01:2{}] Respondent B: [inaudible] {}", {"respondent", "b", "inaudible"}),
        ("es", "Entrevistada {}: {}", {"entrevistada"}),
        ("en", "Feedback form {}. {}", {"feedback", "form"}),
        ("es", "Encuesta vecinal {}. {}", {"encuesta", "vecinal"}),
    ],
)
def test_chatter_is_no_subject(language, template, unwanted):
    model = fit([template.format(number % 3, text) for number, text in enumerate(texts(language))])
    assert unwanted.isdisjoint(model.vocabulary_)


def test_stop_entries_ignore_case_and_inflection():
    model = fit(texts("en"), extra_stop_words=["EMBASSY", "Battery Pack", "nato"])
    assert {"embassy", "embassies", "battery", "pack", "packs", "nato"}.isdisjoint(model.vocabulary_)
    assert model.infer(["Embassies"])["status"][0] == "unknown-words"


@pytest.mark.parametrize("method", ["phrasectm-plus", "strtm-plus"])
@pytest.mark.parametrize(
    ("language", "seed", "text"),
    [
        ("en", "Deliver*", "We need the shipping label and the delivered parcel."),
        ("en", "ship* labels", "We need the shipping label and the delivered parcel."),
        ("en", "couriers", "We need the courier and the delivered parcel."),
        ("ru", "врач", "У нас нет врача и укола."),
    ],
)
def test_a_seed_matches_by_pattern_and_by_inflection(method, language, seed, text, caplog):
    model = fit(texts(language), method=method, seed_words={"seeded": [seed]})
    assert model.transform([text]).argmax() == 0
    assert "seed" not in caplog.text


@pytest.mark.parametrize(("seed", "message"), [("quokk*", "none of the seed words"), ("*", "any word")])
def test_a_pattern_that_cannot_work_is_refused(seed, message):
    with pytest.raises(TopicweftError, match=message):
        fit(texts("en"), seed_words={"seeded": [seed]})


def test_strtm_plus_keeps_inflections_and_prints_capitals():
    model = fit(texts("en"), method="strtm-plus")
    assert {"embassy", "embassies"} <= set(model.vocabulary_)
    assert {"NATO", "Korea"} <= shown(model)


def test_a_part_has_the_share_that_infer_gives_it_on_average():
    corpus = [*(document.text for document in reviews()), "Recommend it, happy overall. " * 200]
    model = fit(corpus, method="strtm")
    np.testing.assert_allclose(model.topic_shares_, model.transform(corpus).mean(axis=0), atol=1e-3)


def test_the_papers_models_take_words_as_they_stand():
    model = fit([f"RT @user: {text}" for text in texts("en")], method="phrasectm", max_iter=5)
    assert {"rt", "user", "embassy", "embassies"} <= set(model.vocabulary_)
    assert all(term.islower() for term in shown(model))


def test_a_name_has_a_noun_for_a_verb_and_a_whole_name_for_its_part():
    firms = ["Acme Corp", "Globex Corp", "Initech Corp"]
    own = [f"It is hard to cancel the {'order' if n % 8 else 'thing'} at {firms[n % 3]}, day {n}." for n in range(40)]
    model = fit(texts("en") + own, 4, boilerplate_documents=None, passage_words=None)
    name = model.topic_names_[model.predict(own[1:2])[0]].split(", ")
    assert {"cancel", "Corp"}.isdisjoint(name)
    assert "cancel" in model.usage_.verbs and "corp" in model.usage_.name_parts


def test_a_topic_of_small_talk_is_marked_and_no_subject_is():
    rng = np.random.default_rng(0)
    talk = ["thanks", "know", "think", "really", "good", "people", "lol", "yeah", "going", "want", "time", "like"]
    model = fit(texts("en") + [", ".join(rng.choice(talk, 6, replace=False)) for _ in range(40)], 4)
    marks = [quality.mark for quality in model.topic_quality_]
    assert marks.pop(model.predict(["thanks, lol, yeah"])[0]) == "chatter"
    assert "chatter" not in marks
