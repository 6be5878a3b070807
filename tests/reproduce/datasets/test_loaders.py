import json

import openpyxl

from topicweft.reproduce.datasets.loaders import LOADERS, load_ads, load_hotels, load_imdb, load_mred, load_samd
from topicweft.reproduce.datasets.parsing import sparsetp_topics


def written(path, text):
    path.write_bytes(text.encode())
    return path


def test_samd_starts_a_document_at_each_offset_of_zero(tmp_path):
    rows = [(0, "Bees dance. ", "BAC"), (1, "We count steps.", "MTD"), (0, "Ants march.", "BAC")]
    records = [{"idx": 4, "offset": offset, "sentence": text, "labels": label} for offset, text, label in rows]
    bees, ants = load_samd([written(tmp_path / "data.json", json.dumps(records))])
    assert bees.sentences == ("Bees dance.", "We count steps.")
    assert bees.labels == bees.sentence_labels == ("background", "method")
    assert ants.sentences == ("Ants march.",)
    assert bees.id != ants.id


def test_mred_drops_line_markers_and_hides_the_rank_in_its_ids(tmp_path):
    text = '2018-1\t"Pros: <sep> neat\tstrength\n2018-1\tAccept.\tdecision\n\n2018-2\tToo long.\tweakness\n\n'
    first, second = load_mred([written(tmp_path / "val.txt", text)])
    assert first.sentences == ('"Pros: neat', "Accept.")
    assert (first.labels, first.sentence_labels) == (("decision", "strength"), ("strength", "decision"))
    assert "2018" not in second.id


def test_hotels(tmp_path):
    review = {
        "reviewId": "1:2",
        "author": "someone",
        "segments": [
            "The//The bath/shower/n/bath/shower did/v/do n't/r/n't drain/v/drain at//at all//all .//.",
            "Soup/n/Soup was/v/be cheap/a/cheap and//and hot/a/hot !//!",
            "Goodbye/n/Goodbye",
        ],
        "segmentLabels": [{"ROOMS": "n", "OTHER": "p"}, {"FOOD": "p", "VALUE": "p"}, {"NOTRELATED": "x"}],
    }
    misread = "We won’t return.The lift shook.".encode().decode("gbk")
    texts = ["Nice showReview(1, 'full');", "The bath/shower didn't drain at all. Soup was cheap and hot!", misread]
    page = "".join(f"<Author>someone\r\n<Content>{text} \r\n<Date>Jan 1, 2009\r\n\r\n" for text in texts)
    files = [written(tmp_path / "a.json", json.dumps(review) + "\n"), written(tmp_path / "hotel_1.txt", page)]
    labelled, unlabelled = load_hotels(files)
    assert labelled.sentences == ("The bath/shower didn't drain at all.", "Soup was cheap and hot!", "Goodbye")
    assert (labelled.labels, labelled.sentence_labels) == (("rooms",), ("rooms", None, None))
    assert unlabelled.sentences == ("We won’t return.", "The lift shook.")
    assert (unlabelled.labels, unlabelled.sentence_labels) == ((), None)


def test_ads_drop_templates_cut_bodies_and_near_duplicates(tmp_path):
    loft = "A bright loft over the old bakery. Rent is ${} a month."
    bodies = ["This unit is located at 1 Elm St", "x" * 985, loft.format(900), loft.format(950), "y" * 984]
    workbook = openpyxl.Workbook()
    for row in [("id", "body"), *enumerate(bodies)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "ads.xlsx")
    assert [ad.text for ad in load_ads([tmp_path / "ads.xlsx"])] == [loft.format(900), "y" * 984]


def test_imdb_breaks_at_tags_and_has_no_labels(tmp_path):
    [review] = load_imdb(
        [written(tmp_path / "a.csv", ',text,label\n0,"Slow, ""dull""<br /><br />Skip it.",Negative\n')]
    )
    assert (review.sentences, review.labels) == (('Slow, "dull"', "Skip it."), ())


def test_sparsetp_topics_come_in_order_of_their_numbers(tmp_path):
    text = "topic10:\t(#phrases=9)\tred kite(5.0),barn owl(2.0),\ntopic9:\t(#phrases=1)\tsea trout(1.0),\n"
    assert sparsetp_topics(written(tmp_path / "topics.txt", text)) == [["sea trout"], ["red kite", "barn owl"]]


def test_corpora_of_subjects_keep_each_documents_subject_out_of_its_text(tmp_path):
    files = {
        "test.csv": '"2","Rovers win","It was the club #39;s first\\\\title."\n'.replace("\\\\", "\\"),
        "train.csv": 'text,category\n"Where is my card, please?",card_arrival\n',
        "title_all.txt": "Sort a list\nJoin two tables\n",
        "label_all.txt": "3\n11\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def load(corpus, *names):
        return [(one.sentences, one.labels) for one in LOADERS[corpus]([tmp_path / name for name in names])]

    assert load("agnews", "test.csv") == [(("Rovers win", "It was the club's first title."), ("sports",))]
    assert load("banking", "train.csv") == [(("Where is my card, please?",), ("card_arrival",))]
    titles = load("stackoverflow", "title_all.txt", "label_all.txt")
    assert titles == [(("Sort a list",), ("tag 3",)), (("Join two tables",), ("tag 11",))]
