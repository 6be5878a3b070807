import io
import tarfile

import pytest

from topicweft.reproduce.datasets import newsgroups

OWN = "My kettle whistles when\nthe caf\xe9 is quiet."
UUENCODED = "begin 644 pic.gif\n" + ("M" + "4%L#" * 15 + "\n") * 3 + "#0V%T\n`\nend"


def load(tmp_path, *bodies, mode="w:gz"):
    with tarfile.open(tmp_path / "posts.tar", mode) as archive:
        for number, body in enumerate(bodies):
            content = f"From: pat@example.org (Pat)\nSubject: Re: kettles\n\n{body}\n".encode("latin-1")
            member = tarfile.TarInfo(f"20news/rec.tea/{number}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return newsgroups.load([tmp_path / "posts.tar"])


@pytest.mark.parametrize(
    "body",
    [
        f"In article <1@example.org>,\nkim@example.org (Kim) writes:\n> Mine is mute.\n|> So is mine.\n\n{OWN}",
        f"Kim, on 2 May 1993 mumbled:\n: Mine is mute.\nKim> Truly.\n[long story deleted]\n\n{OWN}",
        f"> Mine is mute.\n----------------\n{OWN}",
        f"Archive-name: tea/faq\n\n{OWN} pat@example.org",
        f"{OWN}\n-- \nPat of the Tea Institute",
        f"{OWN}\n================\nPat of the Tea Institute\n================",
        f"{OWN}\n\nPat, Tea Institute\nFax: 555 0100",
        f"{OWN}\n\nThe opinions expressed are not those of the Tea Institute.",
        f"{UUENCODED}\n\n{OWN}",
    ],
)
def test_only_the_posters_own_words_remain(tmp_path, body):
    assert load(tmp_path, body)[0].sentences == (OWN.replace("\n", " "),)


def test_an_unmarked_signature_is_known_by_its_repetition(tmp_path):
    posts = load(tmp_path, "Green is best.\n\nSteep and be merry", "Black is best.\n\nSteep and be merry")
    assert [post.text for post in posts] == ["Green is best.", "Black is best."]


def test_empty_posts_are_kept_and_either_packing_gives_the_same(tmp_path):
    posts = load(tmp_path, "> Only a quote.", OWN)
    assert [(len(post.sentences), post.labels) for post in posts] == [(0, ("rec.tea",)), (1, ("rec.tea",))]
    assert "tea" not in posts[0].id
    assert posts == load(tmp_path, "> Only a quote.", OWN, mode="w:xz")
