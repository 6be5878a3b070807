"""A user's own lists: phrases and seed words."""

from topicweft.errors import InputError
from topicweft.files import StrPath
from topicweft.io.decoding import read_text


def read_entries(path: StrPath) -> list[str]:
    """An entry a line."""
    entries = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    if not entries:
        raise InputError(f"{path} is empty")
    return entries


def read_seed_words(path: StrPath) -> dict[str, list[str]]:
    """A topic a line: its name, a colon, then its words."""
    seeds: dict[str, list[str]] = {}
    for line in read_entries(path):
        name, _, words = line.partition(":")
        if not (name.strip() and words.strip()):
            raise InputError(f"{path}: {line[:60]!r} should be a name, a colon and words, as in 'price: rent, deposit'")
        seeds.setdefault(name.strip(), []).extend(words.replace(",", " ").split())
    return seeds
