import bz2
import sys
from importlib import import_module

import pytest

from tests.reproduce.datasets.formats import write_dump
from topicweft.errors import InputError, SettingsError
from topicweft.reproduce.datasets import wikipedia
from topicweft.reproduce.datasets.records import write_records
from topicweft.reproduce.datasets.wikipedia_dump import parse_dump

OWL = """{{Infobox bird|wings={{number|2}}}}[[File:Owl.png|thumb|An [[owl]] at rest]]
The '''owl''' hunts [[Mouse|mice]]<ref>A ''book, 1901.</ref> <small>at night<ref name="a">Notes.</ref></small>.
<!-- [[Category:Hidden]] -->
== Diet ==
{| class="wikitable"
| cell
|}
It swallows them &amp; sleeps.
== See also ==
* [[Hawk]]
[[category:night_birds|Owl]]"""


def test_extracts_keep_all_text_and_subjects_keep_the_prose(tmp_path):
    pages = [
        (1, "Salt &amp; light", "Salt is written as formula_1 in most books.\nSee also.\n"),
        (2, "Pampa", "A plain in Argentina and beyond it, with grass.\n"),
        (3, "Far", "word " * 100 + "Argentina\n"),
        (1, "Salt &amp; light", "Again.\n"),
    ]
    text = "".join(f'<doc id="{n}" url="u?curid={n}" title="{t}">\n{t}\n\n{body}\n</doc>\n' for n, t, body in pages)
    (tmp_path / "wiki_00").write_text(text)
    (tmp_path / "titles.txt").write_text("salt_&_light\nAbsent\n")
    articles = list(wikipedia.parse_extracts([tmp_path / "wiki_00"]))
    assert [article["id"] for article in articles] == ["1", "2", "3"]
    assert articles[0]["sentences"] == ["Salt & light", "Salt is written as formula_1 in most books.", "See also."]

    parsed = tmp_path / "parsed.jsonl"
    write_records(parsed, articles)
    [salt] = wikipedia.subject_articles(parsed, wikipedia.read_titles(tmp_path / "titles.txt"), set(), [])
    assert salt.sentences == ("Salt & light", "Salt is written as … in most books.")
    assert [article.id for article in wikipedia.subject_articles(parsed, set(), set(), ["Argentin"])] == ["2"]
    with pytest.raises(InputError, match="no Wikipedia article"):
        list(wikipedia.subject_articles(parsed, {"Absent"}, set(), []))


@pytest.mark.parametrize("processes", [1, 2])
def test_a_dump_gives_prose_and_categories(tmp_path, processes):
    pages = {"Owl": OWL, "Owls": "#REDIRECT [[Owl]]", "Talk:Owl": "Hm.", "Category:Night birds": "[[Category:Birds]]"}
    owl, category = parse_dump([write_dump(tmp_path / "dump.xml.bz2", pages)], processes)
    assert owl["sentences"] == ["Owl", "The owl hunts mice at night.", "It swallows them & sleeps."]
    assert owl["categories"] == ["Night birds"]
    assert category == {"title": "Night birds", "categories": ["Birds"]}


def test_subcategories_stop_at_their_depth_and_survive_cycles():
    links = [{"title": child, "categories": [parent]} for parent, child in ("AB", "BC", "CA", "XY")]
    found = ["".join(sorted(wikipedia.subcategories("Category:A", depth, links))) for depth in (0, 1, 9)]
    assert found == ["A", "AB", "ABC"]


@pytest.mark.parametrize("fault", ["foreign", "not-xml", "cut-xml", "cut-bz2"])
def test_a_bad_dump_is_named(tmp_path, fault):
    dump = write_dump(tmp_path / "dump.bz2", {"Owl": OWL})
    whole = dump.read_bytes()
    faults = {"foreign": b"<html/>", "not-xml": b"owls", "cut-xml": bz2.decompress(whole)[:-40], "cut-bz2": whole[:-40]}
    dump.write_bytes(faults[fault])
    with pytest.raises(InputError, match=r"dump\.bz2"):
        list(parse_dump([dump]))


def test_a_missing_parser_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mwxml", None)
    monkeypatch.delitem(sys.modules, parse_dump.__module__)
    with pytest.raises(SettingsError, match=r"pip install 'topicweft\[wikipedia\]'"):
        import_module(parse_dump.__module__)
