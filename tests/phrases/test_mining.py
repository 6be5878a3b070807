"""The choice of miner, with the real AutoPhrase where it is installed and with programs that fail as it does."""

import subprocess
import sys
import tarfile
import tempfile
from itertools import product

import numpy as np
import pytest

from tests.phrases.texts import tokens_of
from topicweft.errors import SettingsError
from topicweft.phrases import autophrase_folder, mining
from topicweft.phrases.autophrase import sample_documents
from topicweft.phrases.autophrase_folder import AutoPhraseError, find_autophrase, program_identity
from topicweft.phrases.matching import Mined
from topicweft.phrases.unpacking import unpack
from topicweft.settings.phrases import MiningSettings, TextSettings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are shell scripts")

WORDS = ["".join(syllables) for syllables in product(["ba", "ke", "mi", "no", "su", "ta", "vo"], repeat=3)]
PLANTED = [f"{WORDS[n]} {WORDS[n + 1]}" for n in range(0, 160, 2)]
TITLES, UNLISTED = PLANTED[:60], PLANTED[60:]


@pytest.fixture(scope="module")
def tokens():
    rng = np.random.default_rng(0)
    terms = [*PLANTED, *WORDS[160:], *["the", "of", ","] * 30]
    return tokens_of(["", *(" ".join(rng.choice(terms, 40)) for _ in range(200)), f"{WORDS[0]} {WORDS[5]}"])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An AutoPhrase folder with word lists of our own, and no programs yet."""
    monkeypatch.delenv("TOPICWEFT_AUTOPHRASE", raising=False)
    monkeypatch.setattr(mining, "_FEWEST_TOKENS", 1000)
    folder = tmp_path / "a folder"
    (folder / "bin").mkdir(parents=True)
    (folder / "data/EN").mkdir(parents=True)
    titles = [*TITLES, *WORDS[160:220], f"{WORDS[0]} {WORDS[5]}", "unknown words"]
    for name, entries in ("stopwords", ["the", "of"]), ("wiki_quality", titles), ("wiki_all", titles):
        (folder / f"data/EN/{name}.txt").write_text("\n".join(entries))
    return folder


def install_scripts(folder, script):
    for name in autophrase_folder.TRAIN, autophrase_folder.SEGMENT:
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)


def mine(tokens, folder, **settings):
    return mining.mine(tokens, TextSettings(min_support=5), MiningSettings(autophrase_folder=folder, **settings))


def test_the_real_program_finds_unlisted_phrases_the_same_way_twice(tokens, folder, monkeypatch, tmp_path):
    try:
        installed = find_autophrase()
    except AutoPhraseError as error:
        pytest.skip(str(error))
    for name in autophrase_folder.TRAIN, autophrase_folder.SEGMENT:
        (folder / name).symlink_to(installed / name)
    monkeypatch.setenv("TOPICWEFT_AUTOPHRASE", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    mined = mine(tokens, None, autophrase_tokens=8000)
    assert mined.record["name"] == "autophrase"
    assert mined.record["training_tokens"] < len(tokens.ids)
    assert len(mined.record["sha256"]["segphrase_train"]) == 64
    assert len(set(UNLISTED) & set(mined.scores)) >= 15
    assert set(mined.scores) <= set(PLANTED)  # not the title that is in one document
    assert "autophrase" not in sys.modules
    assert mine(tokens, None, autophrase_tokens=8000) == mined
    mined.save(tmp_path / "mined.tsv")
    loaded = Mined.load(tmp_path / "mined.tsv")
    assert (list(loaded.scores), loaded.record) == (list(mined.scores), mined.record)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo '[ERROR] not enough training data found!' >&2", "not enough training data"),
        ("exit 139", "exit code 139"),
        ("true", "could not be run"),
        ("cd tmp; : > final_quality_multi-words.txt; : > tokenized_segmented_sentences.txt", "stops after 0"),
    ],
)
def test_a_failure_is_an_error_if_it_was_asked_for_and_a_warning_if_not(tokens, folder, caplog, script, cause):
    install_scripts(folder, script)
    with pytest.raises(AutoPhraseError, match=cause):
        mine(tokens, str(folder), miner="autophrase")
    mined = mine(tokens, str(folder))
    assert mined.record["name"] == "builtin"
    assert cause in mined.record["reason"]
    assert cause in caplog.text
    assert set(list(mined.scores)[:80]) == set(PLANTED)


@pytest.mark.parametrize(("text", "cause"), [("red wine", "has 2 tokens"), ("vin rouge " * 600, "not English")])
def test_auto_passes_over_text_that_autophrase_cannot_learn_from(folder, caplog, text, cause):
    install_scripts(folder, "exit 1")
    assert mine(tokens_of([text]), str(folder)).record["name"] == "builtin"
    assert cause in caplog.text


def test_without_the_package_auto_says_so_and_autophrase_is_an_error(tokens, folder, monkeypatch, caplog):
    monkeypatch.setattr(autophrase_folder, "UNPACKED", folder / "nowhere")
    assert mine(tokens, None).record["name"] == "builtin"
    assert "using the built-in phrase miner" in caplog.text
    with pytest.raises(AutoPhraseError, match="--miner builtin"):
        mine(tokens, None, miner="autophrase")


def test_a_named_folder_must_be_built_and_a_new_build_is_noticed(tokens, folder):
    settings = MiningSettings(autophrase_folder=str(folder))
    with pytest.raises(SettingsError, match="segphrase_train"):
        mine(tokens, str(folder))
    identities = {program_identity(settings)}
    for script in "true", "false":
        install_scripts(folder, script)
        identities.add(program_identity(settings))
    assert len(identities) == 3


def test_the_sample_is_seeded_and_is_whole_documents(tokens):
    one, same, other = (np.diff(sample_documents(tokens, 2000, seed).document_token_starts) for seed in (0, 0, 1))
    assert 2000 <= one.sum() < 2080
    assert ((one == 0) | (one == np.diff(tokens.document_token_starts))).all()
    assert one.tolist() == same.tolist() != other.tolist()


def test_only_the_programs_and_word_lists_are_unpacked(folder, tmp_path_factory):
    install_scripts(folder, "exit 0")
    for name in "tools/treetagger/bin/tree-tagger", "data/EN/DBLP.5K.txt":
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    there = tmp_path_factory.mktemp("there")
    with tarfile.open(there / "package.tar.gz", "w:gz") as archive:
        archive.add(folder, "autophrase-1.7/autophrase")
    unpack(there / "package.tar.gz", there / "kept")
    kept = {path.relative_to(there / "kept").as_posix() for path in there.glob("kept/**/*") if path.is_file()}
    assert kept == set(autophrase_folder.NEEDED)
    assert subprocess.call([find_autophrase(str(there / "kept")) / autophrase_folder.TRAIN]) == 0
