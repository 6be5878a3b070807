"""Run AutoPhrase (Shang et al. 2018) as a subprocess, in its mode without part-of-speech tags."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from topicweft.arrays.ragged import offsets
from topicweft.phrases.autophrase_folder import (
    ALL_TITLES,
    GOOD_TITLES,
    SEGMENT,
    STOP_WORDS,
    TRAIN,
    AutoPhraseError,
    program_hashes,
)
from topicweft.phrases.matching import Mined, count_support, number_spans, supported
from topicweft.runtime.orphans import tie_to_parent
from topicweft.runtime.progress import progress
from topicweft.text.tokens import Tokens

LONGEST_CLAUSE = 1000  # tokens; AutoPhrase keeps places within a clause in 16 bits
_LONGEST_LINE = 1_000_000  # tokens; it reads a line into a buffer of fixed size
_STOP_CASE = "3"  # the entry for a full stop in its file of capitalisation
_QUALITY = 0.5  # its own threshold for a phrase


def sample_documents(tokens: Tokens, n_tokens: int | None, seed: int) -> Tokens:
    """Documents in a random order until `n_tokens` are reached, the last cut at a sentence. The rest are emptied."""
    if n_tokens is None or len(tokens.ids) <= n_tokens:
        return tokens
    ranks = np.random.default_rng(seed).permutation(len(tokens.document_starts) - 1)
    order = np.argsort(np.repeat(ranks, np.diff(tokens.document_starts)), kind="stable")
    kept = np.empty(len(order), dtype=bool)
    kept[order] = offsets(np.diff(tokens.sentence_starts)[order])[:-1] < n_tokens
    return tokens.keep_sentences(kept)


def mine_autophrase(
    tokens: Tokens, sample: Tokens, folder: Path, stop_words: Collection[str], min_support: int, min_examples: int = 1
) -> Mined:
    """Train on `sample`, segment all of `tokens`, and keep the phrases that it tags often enough.

    It learns what a phrase is from the Wikipedia titles that recur in the sample, and needs `min_examples` of them.
    """
    with tempfile.TemporaryDirectory() as scratch, progress("mining phrases with AutoPhrase", 3) as advance:
        work = Path(scratch) / "tmp"  # its default paths, since a space in a path flag crashes it
        try:
            work.mkdir()
            titles = _write_lists(tokens, folder, stop_words, work)
            examples = len(supported(sample, titles, min_support))
            if examples < min_examples:
                raise AutoPhraseError(
                    f"the corpus is too small for AutoPhrase, or not English: {examples} phrases that it knows recur"
                )
            write_documents(sample, work / "tokenized_train.txt", work / "case_tokenized_train.txt")
            write_documents(tokens, work / "tokenized_text_to_seg.txt")
            advance(1)
            # Only one thread, with no limit on positive examples, gives the same phrases twice.
            _run(folder / TRAIN, f"--thread 1 --label_method DPDN --max_positives -1 --min_sup {min_support}", work)
            advance(1)
            # No single word reaches a quality of 2, so none breaks up a phrase.
            highlight = f"--highlight-multi {_QUALITY} --highlight-single 2"
            _run(folder / SEGMENT, f"--thread 1 --model tmp/segmentation.model {highlight}", work)
            advance(1)
            qualities = read_scores(work / "final_quality_multi-words.txt")
            with (work / "tokenized_segmented_sentences.txt").open(encoding="ascii") as lines:
                spans = read_spans(lines, tokens)
        except (OSError, ValueError) as error:
            raise AutoPhraseError(f"AutoPhrase could not be run: {error}") from error
    record = {"name": "autophrase", "min_support": min_support, "training_tokens": len(sample.ids)}
    return Mined(_rank(tokens, spans, qualities, min_support), {**record, "sha256": program_hashes(folder)})


def _write_lists(tokens: Tokens, folder: Path, stop_words: Collection[str], work: Path) -> list[str]:
    """Write its three word lists, and return the good titles that have several words."""
    numbers = {word: number for number, word in enumerate(tokens.types)}
    for source, name in (STOP_WORDS, "stopwords"), (ALL_TITLES, "all"), (GOOD_TITLES, "quality"):
        lines = (folder / source).read_text(encoding="utf-8", errors="replace").lower().split("\n")
        entries = list(known_entries(lines + sorted(stop_words) if source == STOP_WORDS else lines, numbers))
        write_entries(entries, numbers, work / f"tokenized_{name}.txt")
    return sorted({" ".join(words) for words in entries if len(words) > 1})


def _run(program: Path, flags: str, work: Path) -> None:
    # It adds to memory that it never cleared. This makes glibc hand out zeros, so that runs agree.
    environment = {**os.environ, "MALLOC_PERTURB_": "255", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [program, *flags.split()],
        cwd=work.parent,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        preexec_fn=tie_to_parent(),
    )
    lines = (done.stdout + done.stderr).decode(errors="replace").strip().splitlines()
    errors = [line for line in lines if "[ERROR]" in line]  # it exits with 0 after these
    if errors or done.returncode:
        said = (errors or lines or ["no message"])[-1].strip()
        raise AutoPhraseError(f"AutoPhrase's {program.name} failed (exit code {done.returncode}): {said:.300}")


def _rank(
    tokens: Tokens, spans: np.ndarray, qualities: dict[tuple[int, ...], float], min_support: int
) -> dict[str, float]:
    """The tagged phrases that have enough support, the best first.

    AutoPhrase tags a Wikipedia title however rare it is and whatever it scored, so such a title gets a score of 1.
    """
    phrases, found = number_spans(tokens, spans)
    support = count_support(tokens, found, spans[:, 0], len(phrases)).tolist()
    rows = [
        (quality if (quality := qualities.get(words, 1.0)) >= _QUALITY else 1.0, n, words)
        for words, n in zip(phrases, support, strict=True)
        if n >= min_support and len(words) > 1
    ]
    return {" ".join(tokens.types[word] for word in words): score for score, _, words in sorted(rows, reverse=True)}


def clause_starts(tokens: Tokens) -> np.ndarray:
    """(N,) bool: the tokens that no phrase may join to the one before."""
    places = np.arange(len(tokens.ids))
    since_break = places - np.maximum.accumulate(np.where(tokens.joined, 0, places))
    return since_break % LONGEST_CLAUSE == 0


def write_documents(tokens: Tokens, text_path: Path, case_path: Path | None = None) -> None:
    """A document a line, with a full stop for any break. Empty documents would crash it, so they get no line."""
    numbers = np.array([f"{stop}{word}" for word in range(len(tokens.types)) for stop in ("", ". ")], dtype=object)
    cases = np.array([f"{stop}{case}" for case in range(8) for stop in ("", _STOP_CASE)], dtype=object)
    breaks = clause_starts(tokens)
    clauses = np.flatnonzero(breaks)
    bounds = np.union1d(tokens.document_token_starts, clauses[np.diff(clauses // _LONGEST_LINE, prepend=0) > 0])
    breaks[bounds[:-1]] = False
    for path, spellings, values, space in (text_path, numbers, tokens.ids, " "), (case_path, cases, tokens.case, ""):
        if path is not None:
            with path.open("w", encoding="ascii", newline="\n") as file:
                for first, end in pairwise(bounds.tolist()):
                    file.write(space.join(spellings[2 * values[first:end] + breaks[first:end]]) + "\n")


def known_entries(entries: Iterable[str], numbers: Mapping[str, int]) -> Iterator[list[str]]:
    """The entries of a word list that have no unknown word."""
    known = frozenset(numbers)
    return (words for words in map(str.split, entries) if words and known.issuperset(words))


def write_entries(entries: Iterable[list[str]], numbers: Mapping[str, int], path: Path) -> None:
    path.write_text("".join(" ".join([str(numbers[word]) for word in words]) + "\n" for words in entries), "ascii")


def read_scores(path: Path) -> dict[tuple[int, ...], float]:
    rows = (line.split("\t") for line in path.read_text("ascii").splitlines())
    return {tuple(map(int, words.split())): float(score) for score, words in rows}


def read_spans(lines: Iterable[str], tokens: Tokens) -> np.ndarray:
    """(M, 2) the tagged phrases' places among the tokens. The output has no documents, so every token is checked."""
    spans: list[int] = []
    place = 0
    for line in lines:
        first, words = place, []
        for piece in line.split():
            if piece[0] != "<":
                words.append(piece)
            elif piece.startswith("</phrase" if len(spans) % 2 else "<phrase"):
                spans.append(first + len(words))
            else:
                raise AutoPhraseError(f"AutoPhrase wrote an unexpected tag, {piece:.30}, after token {place:,}")
        place += len(words)
        if len(spans) % 2 or words != list(map(str, tokens.ids[first:place].tolist())):
            raise AutoPhraseError(f"AutoPhrase's output departs from its input after token {first:,}")
    if place != len(tokens.ids):
        raise AutoPhraseError(f"AutoPhrase's output stops after {place:,} of {len(tokens.ids):,} tokens")
    found = np.array(spans, dtype=np.int64).reshape(-1, 2)
    breaks = np.cumsum(~tokens.joined)
    if (found[:, 0] >= found[:, 1]).any() or (breaks[found[:, 0]] != breaks[found[:, 1] - 1]).any():
        raise AutoPhraseError("AutoPhrase tagged a phrase that is empty or crosses punctuation")
    return found
