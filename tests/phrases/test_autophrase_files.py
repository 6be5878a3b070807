"""AutoPhrase's output has lost its documents, so its phrases are placed by counting tokens."""

import random
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.phrases.texts import SEEDED, documents, tokens_of
from topicweft.phrases import autophrase as files
from topicweft.phrases.autophrase_folder import AutoPhraseError


def written(tokens):
    with tempfile.TemporaryDirectory() as folder:
        text, case = Path(folder, "text"), Path(folder, "case")
        files.write_documents(tokens, text, case)
        return text.read_text().splitlines(), case.read_text().splitlines()


def segment(lines, rng):
    """As AutoPhrase does: a clause a line, with some runs tagged. Also returns the places of those runs."""
    output, spans, place = [], [], 0
    for clause in (clause.split() for line in lines for clause in line.split(".")):
        pieces = []
        while clause:
            size = rng.randint(1, 3)
            run, clause = clause[:size], clause[size:]
            if len(run) > 1:
                spans.append([place, place + len(run)])
            place += len(run)
            pieces += [rng.choice(["<phrase>", "<phrase_Q=0.97>"]), *run, "</phrase>"] if len(run) > 1 else run
        output.append(" ".join(pieces) + "\n")
    return output, spans


@SEEDED
@given(documents, st.integers(0, 999))
def test_tagged_phrases_are_found_where_they_stood(documents, seed):
    tokens = tokens_of(documents)
    lines, cases = written(tokens)
    assert len(lines) == np.count_nonzero(np.diff(tokens.document_token_starts))
    assert [len(line.split()) for line in lines] == [len(case) for case in cases]
    pairs = zip(" ".join(lines).split(), "".join(cases), strict=True)
    assert [int(case) for piece, case in pairs if piece != "."] == tokens.case.tolist()
    output, spans = segment(lines, random.Random(seed))
    assert files.read_spans(output, tokens).tolist() == spans


@SEEDED
@given(documents, st.integers(0, 999), st.sampled_from(["", "777", "0 0", "<other>"]))
def test_output_that_loses_or_changes_any_piece_is_refused(documents, seed, replacement):
    tokens, rng = tokens_of(documents), random.Random(seed)
    assume(len(tokens.ids))
    output = [line.split() for line in segment(written(tokens)[0], rng)[0]]
    line = rng.choice(output)
    line[rng.randrange(len(line))] = replacement
    with pytest.raises(AutoPhraseError):
        files.read_spans(map(" ".join, output), tokens)


def test_a_tag_across_punctuation_is_refused():
    with pytest.raises(AutoPhraseError, match="crosses punctuation"):
        files.read_spans(["<phrase> 0 1 </phrase>"], tokens_of(["modem? router"]))


def test_long_runs_and_long_documents_are_cut(monkeypatch):
    monkeypatch.setattr(files, "_LONGEST_LINE", 2000)
    lines, _ = written(tokens_of(["word " * 2500]))
    assert [[len(clause.split()) for clause in line.split(".")] for line in lines] == [[1000, 1000], [500]]
