import gzip
import zipfile

import pytest

from tests.reproduce.datasets.formats import citation, pubmed_xml
from topicweft.errors import InputError
from topicweft.reproduce.datasets import pubmed
from topicweft.reproduce.datasets.building import split_passages
from topicweft.reproduce.datasets.records import write_records


def texts(*files):
    return {record["id"]: " ".join(text for text, _ in record["sections"]) for record in pubmed.parse(files)}


def test_sections_label_their_sentences_and_headings_stay_out(tmp_path):
    sections = [("OBJECTIVE", "Do <i>moths</i> smell CO<sub>2</sub>?"), ("METHODS", "We caught some. We waited.")]
    xml = pubmed_xml(
        citation(1, *sections, ("RESULTS", "They do (p &lt; <mml:math><mml:mi>x</mml:mi></mml:math>).")),
        citation(2, *sections),
        citation(3, *sections, ("UNASSIGNED", "Funded by nobody.")),
        citation(4, "<b>Background:</b> Moths fly."),
        citation(5),
    )
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        wheel.writestr("data/a.xml.gz", gzip.compress(xml))
    parsed = tmp_path / "parsed.jsonl"
    write_records(parsed, pubmed.parse([tmp_path / "a.whl"]))
    [structured] = map(split_passages, pubmed.structured_abstracts(parsed))
    assert structured.sentences == ("Do moths smell CO2?", "We caught some.", "We waited.", "They do (p < x).")
    assert structured.sentence_labels == ("objective", "methods", "methods", "results")
    assert structured.labels == ("methods", "objective", "results")
    every = list(pubmed.all_abstracts(parsed))
    assert [abstract.id for abstract in every] == ["1", "2", "3", "4"]
    assert every[-1].text == "Moths fly."


@pytest.mark.parametrize("block_bytes", [50, 1 << 22])
def test_later_files_revise_and_delete(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(pubmed, "_BLOCK_BYTES", block_bytes)
    baseline = [citation(pmid, "old") for pmid in range(1, 6)] + [citation(n, "second", version=2) for n in (4, 5)]
    update = [citation(1, "revised"), citation(3), citation(4, "first, revised")]
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(pubmed_xml(*baseline)))
    (tmp_path / "b.xml").write_bytes(pubmed_xml(*update, deleted=[(2, 1), (5, 2)]))
    assert texts(tmp_path / "a.xml.gz", tmp_path / "b.xml") == {"1": "revised", "4": "second", "5": "old"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html/>", "bad.xml is not a PubMed"),
        (pubmed_xml(citation(1, "text"))[:-30], "bad.xml is cut short"),
        (gzip.compress(pubmed_xml(citation(1, "text")))[:-30], "cannot read .*bad.xml"),
        (pubmed_xml(citation(7, "<i>open")), "PMID 7"),
    ],
    ids=["foreign", "cut", "cut-gzip", "markup"],
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    (tmp_path / "bad.xml").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        texts(tmp_path / "bad.xml")
