import pytest

from topicweft.text.words import Tokenizer, is_plain_word, is_segmented

ENGLISH = Tokenizer()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AI in 3D, R&D and Wi-Fi", "ai in 3d r&d and wi-fi"),
        ("Prive\u0301 PRIVÉ ﬁne", "privé privé fine"),
        ("don’t don´t soft\u00adware Acme™ ❤\ufe0fit", "don't don't software acme it"),
        ("l'hôtel d’été o'clock dall'albergo jusqu'à", "l hôtel d été o'clock dall albergo jusqu à"),
        ("Привет हिन्दी می\u200cروم", "привет हिन्दी می\u200cروم"),
        ("U.S. 1,200.50 (ann@example.org) www.example.org/a.", "u.s. 1,200.50 ann@example.org www.example.org/a"),
        ("C++, C#, C and F#. C/C++ c++17", "c++ c# c and f# c c++ c++17"),
        (".NET net (ASP.NET) C#/.Net Node.js/React", ".net net asp.net c# .net node.js react"),
        ("HER2+ HER2 ER+/PR+ CD4+CD25+ Na+, anti-HER2+", "her2+ her2 er+ pr+ cd4+ cd25+ na+ anti-her2+"),
        ("bed+breakfast 18+ unit#4 #tag ...and", "bed breakfast 18 unit 4 tag and"),
        ("adults¹ 5 m² CO₂", "adults 1 5 m2 co2"),
        ("İstanbul Italy", "istanbul italy"),
        ("会议室和地铁不行", "会议室 和 地铁 不行"),
        ("ニューラルネットワークで機械学習をPythonに", "ニューラルネットワーク で 機械 学習 を python に"),
        ("ห้องน้ำกว้าง", "ห้องน้ำ กว้าง"),
        ("酒店https://example.org/a地铁", "酒店 https://example.org/a 地铁"),
    ],
)
def test_words(text, expected):
    assert ENGLISH.words(text) == expected.split()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "İstanbul'da istanbul Işık IŞIK İçin", "istanbul istanbul ışık ışık için"),
        ("it", "Dall'albergo c'è Anch’io com'è nessun'altra po'", "dall albergo c è anch io com è nessun altra po"),
        ("fr", "Lorsqu'il n'y a qu’à aujourd'hui", "lorsqu il n y a qu à aujourd'hui"),
    ],
)
def test_rules_of_a_language(language, text, expected):
    assert Tokenizer(language).words(text) == expected.split()


@pytest.mark.parametrize(
    "link", ["pic.example.com/aB3dE9", "(example.org/news/lane).", "Example.com,", "t.co/x1", "news.example.co.uk"]
)
def test_a_link_without_a_scheme_is_no_word(link):
    assert [is_plain_word(word) for word in ENGLISH.words(link)] == [False]


@pytest.mark.parametrize("text", ["end.it", "done.Come", "and/or", "U.S./Canada", "good.Net", "a.m./p.m."])
def test_words_are_not_taken_for_links(text):
    assert all(map(is_plain_word, ENGLISH.words(text)))


def test_version_1_keeps_its_rules():
    assert " ".join(Tokenizer("tr", 1).words("世界 C++ example.com Işık l'hôtel")) == "世 界 c example com işık l hôtel"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("人工智能 需要 数据", True),
        ("机器学习 很 好 ， 但是 需要 数据 。", True),
        ("โรงแรม นี้ สะอาด มาก", True),
        ("人工智能需要数据", False),
        ("使用 Python 开发 Web 应用程序", False),
        ("我觉得早餐很好 但是会议室不行", False),
        ("โรงแรมนี้สะอาดมาก ห้องน้ำกว้าง", False),
        ("café au lait", False),
    ],
)
def test_segmented_text_is_told_from_text_with_some_spaces(text, expected):
    assert is_segmented([text]) == expected


def test_an_entry_is_spelled_as_the_text_has_it():
    assert ENGLISH.spell("人工智能", {"人工智能"}) == "人工智能"
    assert ENGLISH.spell("人工智能", {"人工", "智能"}) == "人工 智能"
    assert ENGLISH.spell("...", set()) == ""


def test_only_scripts_without_spaces_are_printed_without():
    terms = ["機械 学習", "データ 分析", "ห้องน้ำ กว้าง", "python 开发", "café noir", "기계 학습"]
    assert list(map(ENGLISH.printed, terms)) == ["機械学習", "データ分析", "ห้องน้ำกว้าง", *terms[3:]]
