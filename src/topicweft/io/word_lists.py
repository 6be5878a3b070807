"""A user's own lists: phrases and seed words."""

from pathlib import Path

from topicweft.errors import InputError
from topicweft.io.sources import lines_of, naming_errors, open_source, open_text
from topicweft.runtime.files import StrPath


def read_text(path: StrPath) -> str:
    """A small file of the user's, such as a list of words, in whatever encoding it has."""
    with (
        naming_errors(f"cannot read {path}"),
        Path(path).expanduser().open("rb") as file,
        open_source(str(path), file) as source,
        open_text(source, None, {}) as text,
    ):
        return "".join(lines_of(text))


def read_entries(path: StrPath) -> list[str]:
    """An entry a line."""
    entries = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    if not entries:
        raise InputError(f"{path} is empty")
    return entries


def read_seed_words(path: StrPath) -> dict[str, list[str]]:
    """A topic a line: its name, a colon, then words or phrases with commas between them.

    A name alone is its own seed. A sentence that ends in a full stop is one description, whatever commas it has.
    """
    seeds: dict[str, list[str]] = {}
    for line in read_entries(path):
        name, _, words = (part.strip() for part in line.partition(":"))
        if not name or (not words and "," in name):
            raise InputError(f"{path}: {line[:60]!r} should be a name, a colon and words, as in 'price: rent, deposit'")
        is_sentence = words.endswith(".") and any(len(part.split()) > 3 for part in words.split(","))
        entries = [words] if is_sentence else [entry.strip() for entry in words.split(",") if entry.strip()]
        seeds.setdefault(name, []).extend(entries or [name.replace("_", " ")])
    return seeds
