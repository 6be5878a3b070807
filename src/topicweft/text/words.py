"""The rules that cut text into words, and that spell a user's terms in the same way."""

import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Any

import regex
from icu4py.breakers import WordBreaker

from topicweft.text.usage import Usage

# A change to the words that any text gives needs a new version, since saved models depend on them. Version 2 takes each
# word as it stands, as the papers do. Version 3 leaves out chatter, and keeps track of how words are written.
PLAIN_RULES, RULES_VERSION = 2, 3

# Scripts without spaces, whose words ICU finds with its dictionaries. It breaks up Katakana loanwords that it does not
# know, so a run of Katakana is one word.
_BY_DICTIONARY = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KATAKANA = r"\p{Katakana}\u30fc"
UNSPACED = _BY_DICTIONARY + _KATAKANA
_RUN = rf"[[{_BY_DICTIONARY}]&&[\p{{L}}\p{{M}}]]+"
_RUNS = regex.compile(_RUN, regex.VERSION1)
_SPACE_BETWEEN_RUNS = regex.compile(rf"(?<=[{UNSPACED}])\s+(?:\p{{P}}\s+)?(?=[{UNSPACED}])")
_PAST_THE_ALPHABETS = re.compile("[^\0-\u0dff\u2000-\u2bff]")  # a quick test, which all of those scripts pass
_UNSPACED_WORD = regex.compile(rf"[{UNSPACED}]{{2,}}")
# Characters that make a noun of the word before them, as "room" does of "meeting". ICU leaves many of them loose.
_NOUN_SUFFIXES = frozenset("室馆館院厅廳店厂廠站场場器机機者员員师師费費率性化")

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
_MAILBOX = rf"(?=[^@]{{1,64}}+@)[\w--[{UNSPACED}]][[\w.+\-]--[{UNSPACED}]]{{0,63}}@"
_EMAIL = rf"{_MAILBOX}(?i:[a-z0-9-]+(?:\.[a-z0-9-]+)+)"
_PIECE = regex.compile(
    rf"""(?P<token>
        (?i:https?://|www\.)[^\s<>"{UNSPACED}]*[[\w/]--[{UNSPACED}]]
      | {_EMAIL}
      | (?:[\p{{L}}--[{UNSPACED}]]\.){{2,}}(?!{_LETTER})  # U.S.
      | (?:(?i:(?:asp|ado|vb|ml)?\.net)|{_LETTER}++\.(?i:js))(?!{_LETTER})  # .NET, Node.js
      | (?i:[a-z](?:\#|\+\+\d*)(?![a-z]))  # C#, C++
      | (?=[^+]{{1,200}}+\+)(?=\p{{L}}){_LETTER}+(?:-{_LETTER}+)?(?:\+\+?(?![\w+])|(?<=\d)\+(?=\p{{L}}))  # CD4+CD25+
      | {_LETTER}+(?:(?:['&_\u200c\u200d-]|(?<=\d)[.,](?=\d)){_LETTER}+)*
      | {_RUN}
      | [{_KATAKANA}]+
      | ©  # it marks a copyright notice
    ) | \S""",
    regex.VERBOSE | regex.VERSION1,  # ignoring case throughout would make it several times as slow
)
# Most text is a Latin word or a number among plain marks. This gives the same pieces for those, many times faster.
_LATIN = "[0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f]++"
_MARKS = r"""([,.;:!?"()\[\]%$]*+)"""
_USUAL = re.compile(rf"{_MARKS}(?<!\.)({_LATIN}(?:(?:-|(?<=[0-9])[.,](?=[0-9])){_LATIN})*+(?:'s)?){_MARKS}")
# Applied before NFKC, which would turn an acute accent into a space and a trade mark sign into letters.
_SAME_MARKS = str.maketrans("\u2019\u00b4\u2010\u2011\u2122", "''--\u00ae", "\u00ad\u200b\u200e\u200f\ufe0f\ufeff")
_FOOTNOTE_MARK = regex.compile(r"(?<=\p{Ll}{3})(?=[¹²³⁴-⁹])")  # NFKC would make it part of the word, as it does in m²

# Without a path, only an ending that is no word tells a link from a missing space, as in "the end.it was".
_BARE_LINK = regex.compile(
    r"""(?<![a-z0-9_@./-])(?!www\.|(?:asp|ado|vb|ml)\.net\b)(?:[a-z0-9-]{1,63}\.){1,6}
        (?: (?:com|org|(?-i:net)|edu|gov|info|biz|io|(?-i:uk|eu|de|fr|nl|ch|cn|jp|ru|br|ca|au))
            (?![a-z0-9-]|[a-z0-9.]{0,63}@)
          | (?<!\w\.\w\.)(?!js/)(?-i:[a-z]{2,12})/\w )""",
    regex.VERBOSE | regex.IGNORECASE,
)

# Apostrophes that stand between two words. Each is replaced by another mark, at which tokens end.
_ELIDED = r"[cdjlmnst]|\p{L}{0,6}qu|(?:d|n|qu)ell|d?all|sull|quest|anch|un"
_ELISION = regex.compile(rf"(?<=(?<![\w'])(?:{_ELIDED}))'(?=[aeiouh]\p{{L}}|[àâéèêîôû])", regex.IGNORECASE)
_ELISION_BY_LANGUAGE = {
    "fr": regex.compile(rf"(?<=(?<![\w'])(?:{_ELIDED}))'", regex.IGNORECASE),
    "it": regex.compile("'"),
    "ca": regex.compile("'"),
    "tr": regex.compile(r"'\p{L}*"),  # the case ending of a name, as in "İstanbul'da", goes with its apostrophe
}
_ELIDED_PART = regex.compile(r"(?<=\p{L}`)(?=\p{L})")
_INITIAL = regex.compile(r"(?:\p{Lu}|Mrs?|Ms|Dr|St|Mt|Ft|Prof|Gen|Gov|Sen|Rep)\.")  # no full stop ends a name here

# Version 1 took each Han or Hiragana character for a word, and knew no language. Its models still need it.
_LETTER_1 = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}]]"
_PIECE_1 = regex.compile(
    rf"""(?P<token>
        (?:https?://|www\.)[^\s<>"]*[\w/]
      | \w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+
      | (?:\p{{L}}\.){{2,}}(?!{_LETTER_1})
      | (?:[cdjlmnst]|qu|[dn]ell|all|un)(?='[aeiouhàâéèêîôû]\p{{L}})
      | {_LETTER_1}+(?:(?:['&_\u200c\u200d-]|(?<=\d)[.,](?=\d)){_LETTER_1}+)*
      | [\p{{Han}}\p{{Hiragana}}]
    ) | \S""",
    regex.VERBOSE | regex.VERSION1 | regex.IGNORECASE,
)


@dataclass(frozen=True)
class Tokenizer:
    """A model keeps these, to treat new text as it did the fitted text."""

    language: str = "en"
    version: int = PLAIN_RULES
    usage: Usage = field(default_factory=Usage, hash=False)

    @property
    def is_plain(self) -> bool:
        return self.version <= PLAIN_RULES

    @property
    def languages(self) -> list[str]:
        return self.usage.languages or [self.language]

    def knowing(self, **learnt: Any) -> "Tokenizer":
        """With these fields of its usage replaced."""
        return replace(self, usage=replace(self.usage, **learnt))

    def pieces(self, chunk: str, *, segmented: bool = False) -> list[str]:
        """The tokens in a stretch without white space, in their own case, with "" for each punctuation mark."""
        if chunk.isascii() and chunk.isalnum():
            return [chunk]
        if self.version == 1:
            return _PIECE_1.findall(unicodedata.normalize("NFKC", chunk.translate(_SAME_MARKS)))
        if not chunk.isascii():
            chunk = _normalise(chunk)
        if len(chunk) <= 5 and not self.is_plain and _INITIAL.fullmatch(chunk):
            return [chunk]
        if usual := _USUAL.fullmatch(chunk):
            before, word, after = usual.groups()
            return [""] * len(before) + [word] + [""] * len(after)
        if "." in chunk:
            chunk = _BARE_LINK.sub(r"http://\g<0>", chunk)
        if "'" in chunk:
            chunk = _ELISION_BY_LANGUAGE.get(self.language, _ELISION).sub("`", chunk)
            if not self.is_plain and len(parts := _ELIDED_PART.split(chunk, maxsplit=1)) > 1:
                # The apostrophe stays with its word, so that "salle d'attente" can be a phrase.
                *before, elided = _PIECE.findall(parts[0][:-1])
                return [*before, elided and f"{elided}'", *self.pieces(parts[1].replace("`", "'"), segmented=segmented)]
        pieces = _PIECE.findall(chunk)
        if segmented or chunk.isascii():
            return pieces
        return [word for piece in pieces for word in (_cut_run(piece) if _RUNS.match(piece) else [piece])]

    def lower(self, piece: str) -> str:
        if self.version == 1:
            return piece.lower()
        if piece[-1:] == "'" or (piece[-1:] == "." and piece.count(".") == 1):
            piece = piece[:-1]
        if self.language in ("tr", "az"):
            piece = piece.replace("I", "\u0131")
        return piece.lower().replace("i\u0307", "i")  # Python lowers İ to an i with a second dot

    def words(self, text: str, *, segmented: bool = False) -> list[str]:
        """The terms that the tokens of one string count as."""
        return self.terms([one for chunk in text.split() for one in self.pieces(chunk, segmented=segmented) if one])

    def terms(self, pieces: Iterable[str]) -> list[str]:
        """The term that each token counts as: itself in lower case, unless the corpus has another form for it."""
        forms = self.usage.forms
        return self.usage.terms_of([one if one in forms else self.lower(one) for one in pieces], self.language)

    def spellings(self, entry: str) -> list[str]:
        """A user's word or phrase as tokens with spaces between: as segmented text has it, then as other text does."""
        found = (" ".join(self.words(entry, segmented=segmented)) for segmented in (True, False))
        return list(dict.fromkeys(filter(None, found)))

    def spell(self, entry: str, known_words: Container[str]) -> str:
        """The first of the `spellings` that is made of known words, or else the last. "" if the entry has no token."""
        spellings = self.spellings(entry) or [""]
        return next((one for one in spellings if all(word in known_words for word in one.split())), spellings[-1])

    def printed(self, term: str) -> str:
        """A term as the text writes it: with its capitals, and with no spaces in Chinese, Japanese or Thai."""
        term = self.usage.written.get(term, term)
        return term if self.version == 1 or term.isascii() else _SPACE_BETWEEN_RUNS.sub("", term)


def is_plain_word(token: str) -> bool:
    """False for numbers and for web and e-mail addresses."""
    if token.isalpha():
        return True
    return any(map(str.isalpha, token)) and not ("@" in token or token.startswith(("http:", "https:", "www.")))


def is_unspaced_word(token: str) -> bool:
    """Whether this is a word of several characters in a script without spaces."""
    return not token.isascii() and bool(_UNSPACED_WORD.fullmatch(token))


def is_segmented(sentences: Iterable[str]) -> bool:
    """Whether a document's Chinese, Japanese or Thai has spaces between its words already.

    Spaces also part clauses, in Thai always. Those leave stretches that ICU cuts into over two words, on average.
    """
    text = "|".join(filter(_PAST_THE_ALPHABETS.search, filterfalse(str.isascii, sentences)))
    if not text:
        return False
    n_spaces = len(_SPACE_BETWEEN_RUNS.findall(text))
    runs = _RUNS.findall(text) if n_spaces else []
    return 0 < len(runs) <= 3 * n_spaces and sum(len(_cut_run(run)) for run in runs) <= 2 * len(runs)


def _normalise(chunk: str) -> str:
    chunk = unicodedata.normalize("NFKC", _FOOTNOTE_MARK.sub("^", chunk.translate(_SAME_MARKS)))
    # NFKC takes the vowel AM of Thai and Lao apart, and ICU's dictionaries have it whole.
    return chunk.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def _cut_run(run: str) -> list[str]:
    words: list[str] = []
    for word in WordBreaker(run, "und"):  # ICU picks the dictionary by the script
        if word in _NOUN_SUFFIXES and words and len(words[-1]) == 2 and words[-1] >= "\u4e00":
            words[-1] += word
        else:
            words.append(word)
    return words
