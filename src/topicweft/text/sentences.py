"""Split text into sentences: first into paragraphs, list items and lines that stand alone, then at punctuation."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import regex
import sentencex

from topicweft.text.stop_words import stop_words_of
from topicweft.text.words import UNSPACED

_BULLET_MARKS = "\u2022\u2023\u2043\u25aa\u25a0\u25cf\u25e6\u25ba\u27a2\u2713\u2714\uf0b7"
_BULLET = regex.compile(rf"(?:[{_BULLET_MARKS}]\s*|(?:[-*+\u00b7\u2013\u2014]|\(?\d{{1,2}}[.)]|\(?[a-z]\))\s+)(?=\S)")
_INLINE_BULLET = regex.compile(rf"(?<!\S)[{_BULLET_MARKS}]|[{_BULLET_MARKS}](?= )")
_PARAGRAPH_BREAK = regex.compile(r"\n\n+")
_ENDS_A_SENTENCE = regex.compile(r"""(?r)\p{Sentence_Terminal}["'\p{Pf})]{0,3}$""")
_ENDS_MIDWAY = regex.compile(r"(?r)(?:,|\b(?:an?|and|at|by|for|from|in|of|or|the|to|with))$")
_WRAP_WIDTHS = range(50, 135)
_MAIL_QUOTE = regex.compile(r"(?:> ?)+")

_ENDS_IN_HYPHEN = regex.compile(r"(?r)\w[-\u00ad\u2010]$")
_BROKEN_WORD = regex.compile(r"(?<![\w-])([\w-]++)(?:(?<=\w-)|([\u00ad\u2010]))\n(?=(\w[\w-]*))")
_WORDS = regex.compile(r"(?<![\w-]|[-\u00ad\u2010]\n)\w[\w-]*+(?<!-)")  # those that no line break cuts
_COMPOUND_STARTS = {"well", "self", "non", "half", "ill", "cross", "high", "low", "long", "short", "full", "so"}
_CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw", "och", "og"}
_UNSPACED_LINE_BREAK = regex.compile(rf"(?<=[{UNSPACED}]{{9}})\n(?=[{UNSPACED}])")

_TIGHT_STOP = regex.compile(r"[.!?](?=\w)")
_CHUNK_WITH_TIGHT_STOP = regex.compile(r"(?<!\S)(?=\S*?[.!?]\w)\S+")
_ADDRESS = regex.compile(r"://|\w@\w|www\.|\.(?:com|org|net|edu|gov|io|js|py|txt|pdf|html?)\b", regex.IGNORECASE)
_MISSING_SPACE = regex.compile(
    r"""(?<=(?:\p{Ll}\p{Ll}|\d|[)"%])[.!?]{1,6})(?=\p{Lu}\p{Ll}|I(?:$|['\u2019]))
      | (?<=\p{Lu}\p{Lu}[.!?]{1,6})(?=\p{Lu}\p{Ll})
      | (?<=\p{Ll}{3}[.!?]{1,6})(?=A$|\p{Lu}\p{Lu})""",
    regex.VERBOSE,
)
_INSERTED_SPACE = "\t"  # blocks hold no tabs, so it can be taken out again

# sentencex never splits between quotes or brackets, so marks that only look like them are hidden from it.
_FALSE_QUOTE = regex.compile(
    r"""[()"'\u2018\u2019](?:
        (?<=(?<!\S)(?:[:;]-?[()]|[\d./x]{0,8}\d["']))  # smileys, feet and inches
      | (?<=\w['\u2019])(?!\w)  # the owners' dog
      | (?<=(?<!\w)['\u2018\u2019])(?=\w)  # the '70s, or any opening quote that none closes after punctuation
        (?!(?:[^'\u2018\u2019]|\b['\u2019]\b){0,400}+(?<=[.!?,])['\u2019]) )""",
    regex.VERBOSE,
)
_MAY_HAVE_FALSE_QUOTE = re.compile(r"""[()"'\u2018\u2019](?:(?<=['\u2018\u2019])|(?<=[:;-][()])|(?<=[^A-Za-z .,]"))""")
# It also reads "[2]" after a stop as a footnote, even where that is the subject: "Lee et al. [2] found".
_REFERENCE_IN_SENTENCE = regex.compile(r"\[(?<=\. \[)([^\[\]]{1,30})\](?=[,;:]| \p{Ll})")
# It finds no boundary at the other footnotes: "in adults.2,3 Few", "in adults.² Few".
_FOOTNOTE = regex.compile(
    r"""(?<=[.!?]["\u201d]?)(?:
        (?<=(?:\b\p{Ll}{2}|\p{L}{3}|[)\]%]|\b(?:19|20)\d\d)[.!?]["\u201d]?)\d{1,3}(?:[,\u2013-]\d{1,3}){0,9}
      | [⁰¹²³⁴-⁹][⁰¹²³⁴-⁹⁻,\u2013-]{0,30}
      | (?:\[\d[\d, \u2013-]{0,30}\]){1,9}
    )(?=\ ["\u201c(]?\p{Lu})""",
    regex.VERBOSE,
)
# Its abbreviations ignore case, and some are ordinary words or acronyms: "in May. Call", "by CT. Ten".
_WHOLE_WORD = regex.compile(
    r"""\.(?=\ \p{Lu}\p{L})(?<=\b(
        [Mm]ay|[Nn]o|[Oo]k|me|art|arc|con|etc|fed|ill|miss|(?<=\p{Ll},?\ )(?!(?:DR|MRS?|MS|[SMF]T|VS)\.)[A-Z]{2,4}
    )\.)""",
    regex.VERBOSE,
)
_UNSPACED_STOP = re.compile(r"[.!?][^ ]")  # most blocks have none, and `re` sees that soonest
_MAY_LACK_SPACE = regex.compile(r"[.!?]\p{Lu}(?!\.)")
_MAY_HAVE_FOOTNOTE = regex.compile(r"""[.!?]["\u201d]?[\[\p{N}]""")
_QUOTE_OR_BRACKET = regex.compile(r"""["'`\p{Pi}\p{Pf}\p{Ps}\p{Pe}]""")
_LONGEST_QUOTATION = 400
_WINDOW = 5_000
_WORD = regex.compile(r"\w")
_ITEM_NUMBER = regex.compile(r"\d{1,2}\.\s*")

_LAST_WORD = regex.compile(r"(?r)(?<![\w'\u2019-])(\p{L}+)\.\s*$")
_NEXT_WORD = regex.compile(r"[(\[]?(\w+)")
_VOWEL = regex.compile("[aeiouy]")
_LONGEST_ABBREVIATION = 4  # letters, of those that are told by their shape alone
_ABBREVIATIONS = {"approx", "appx", "avg", "ca", "esp", "est", "max", "min", "resp", "suppl", "tel", "vol"}
_NEVER_LAST = {"approx", "excl", "incl", "exkl", "inkl", "zzgl", "vgl"}  # abbreviations, even before a capital

# sentencex takes a single capital for an initial. It may as well be a label, as in "vitamin D. Bone density rose".
_CAPITAL_AND_STOP = regex.compile(r"\. (?<=(?<!\S)(\S{1,40}) \p{Lu}\. )(?=(\p{Lu}\p{L}+|[AI](?= )))")
_LABELLED = regex.compile(
    r"(?i)\W*(?:vitamin|hepatitis|influenza|protein|factor|(?:sero|geno|sub)?type|group|class|grade|phase|stage|plan"
    r"|option|appendix|annex|figure|table|section|part|model|building|block|unit|terminal|gate|zone)[es]?"
)
_BEFORE_A_NAME = regex.compile(r"(?r)(?:ed|er|or|ist|ian|ent|said|says|thanks?|met|told|see|ask|call|contact)$")
_USUAL_LABELS = "ABCDEXYZ"


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Sentences with single spaces.

    Nothing is lost but white space, the marks that start list items and quoted mail, and hyphens that break words.
    """
    return [sentence for block in _blocks(text) for sentence in _split_block(block, language)]


def split_lines(text: str) -> list[str]:
    """Each line that is not blank, for text that has one sentence a line."""
    return [line for line in _lines(text) if line]


def _lines(text: str) -> list[str]:
    # No white space but the plain space is printable, so most lines need not be taken apart.
    return [
        line.strip() if line.isprintable() and "  " not in line else " ".join(line.split())
        for line in text.splitlines()
    ]


def _blocks(text: str) -> Iterator[str]:
    """Stretches that no sentence crosses."""
    lines = _lines(text)
    text = "\n".join(_unquote(lines) if ">" in text else lines).strip()
    words = cache(lambda: set(_WORDS.findall(text.lower())))
    for paragraph in _PARAGRAPH_BREAK.split(text):
        for block in _unwrap(paragraph.split("\n")):
            if "\n" in block:
                block = _BROKEN_WORD.sub(partial(_mend_word, words=words), block)
                block = _UNSPACED_LINE_BREAK.sub("", block).replace("\n", " ")
            items = [block] if block.isascii() else _INLINE_BULLET.split(block)
            yield from filter(None, map(str.strip, items))


def _unquote(lines: list[str]) -> Iterator[str]:
    """Take the ">" off quoted mail, and start a paragraph wherever the depth of quoting changes."""
    marks = [match[0] if (match := _MAIL_QUOTE.match(line)) else "" for line in lines]
    depth = 0
    for line, mark, next_mark in zip(lines, marks, [*marks[1:], ""], strict=False):
        if not (depth or next_mark) and line[len(mark) :][:1].isdigit():
            mark = ""  # "> 50 patients" is a comparison
        if mark.count(">") != depth:
            depth = mark.count(">")
            yield ""
        yield line[len(mark) :]


def _mend_word(broken: regex.Match[str], words: Callable[[], set[str]]) -> str:
    """The first part of a word that a line break cuts, with its hyphen only if the word has one of its own."""
    head, tail = broken[1].removesuffix("-"), broken[3]
    if broken[2] == "\u00ad":
        return head
    first, second = head.lower(), tail.lower()
    if first + second in words():
        return head
    if second in _CONJUNCTIONS:
        return f"{head}- "  # "pre- and postwar"
    is_compound = (
        not (head.isalpha() and tail.isalpha())  # "state-of-the-art", "COVID-19"
        or head[-1].isupper() != tail[0].isupper()  # "Anglo-Saxon", "DNA-based"
        or len(head) == 1
        or first in _COMPOUND_STARTS
        or f"{first}-{second}" in words()
        or (len(first) > 3 and first in words() and second in words())
    )
    return f"{head}-" if is_compound else head


def _unwrap(lines: list[str]) -> Iterator[str]:
    """Group the lines that were broken only to fit a width."""
    width = max(map(len, lines))
    is_prose = bool(_ENDS_A_SENTENCE.search(lines[-1][-4:]))
    block: list[str] = []
    for previous, line in pairwise(["", *lines]):
        bullet = _BULLET.match(line)
        continues = bool(previous) and _continues(previous, line, width, is_prose)
        if bullet and line[0].isdigit() and previous and _ENDS_MIDWAY.search(previous[-6:]):
            bullet = None  # a wrapped sentence that ends in a number
        if block and (bullet or not continues):
            yield "\n".join(block)
            block = []
        block.append(line[bullet.end() :] if bullet else line)
    yield "\n".join(block)


def _continues(previous: str, line: str, width: int, is_prose: bool) -> bool:
    if previous.endswith(".") or _ENDS_MIDWAY.search(previous[-6:]):
        return True  # whether a full stop ends the sentence is decided later
    if _ENDS_IN_HYPHEN.search(previous[-2:]) and (line[0].islower() or is_prose):
        return True
    if line[0].islower() and (is_prose or len(previous) >= _WRAP_WIDTHS.start):
        return True
    next_word_would_not_fit = len(previous) + len(line.partition(" ")[0]) >= 0.85 * width
    return width in _WRAP_WIDTHS and next_word_would_not_fit and not previous.endswith(":")


def _split_block(block: str, language: str) -> list[str]:
    if _UNSPACED_STOP.search(block) and _MAY_LACK_SPACE.search(block):
        block = _CHUNK_WITH_TIGHT_STOP.sub(_insert_spaces, block)
    masked = _mask(block)
    starts = [0]
    candidates = sorted({*_starts(masked, language), *_starts_after_labels(masked, language)})
    for start, end in pairwise([*candidates, len(block)]):
        if not start or not _WORD.search(block, start, end) or _ITEM_NUMBER.fullmatch(block, starts[-1], start):
            continue
        if not _follows_abbreviation(masked, starts[-1], start, language):
            starts.append(start)
    return [block[start:end].replace(_INSERTED_SPACE, "").strip() for start, end in pairwise([*starts, len(block)])]


def _mask(block: str) -> str:
    """A copy of equal length without what misleads sentencex. The sentences keep the writer's own characters."""
    if _UNSPACED_STOP.search(block):
        if _MAY_HAVE_FOOTNOTE.search(block):
            block = _FOOTNOTE.sub(lambda footnote: " " * len(footnote[0]), block)
        block = _TIGHT_STOP.sub(_mask_tight_stop, block)
    if ". [" in block:
        block = _REFERENCE_IN_SENTENCE.sub(r"(\1)", block)
    if _MAY_HAVE_FALSE_QUOTE.search(block):
        block = _FALSE_QUOTE.sub("_", block)
    block = block.replace(_INSERTED_SPACE, " ")
    pieces, done = [], 0
    for stop in _WHOLE_WORD.finditer(block):
        pieces += [block[done : stop.start(1)], "u" * len(stop[1])]
        done = stop.start()
    return "".join([*pieces, block[done:]])


def _follows_abbreviation(text: str, previous_start: int, start: int, language: str) -> bool:
    """Whether the stop before `start` only ends an abbreviation, which sentencex does not know."""
    last = _LAST_WORD.match(text, max(previous_start, start - 20), start)
    if not last or not (following := _NEXT_WORD.match(text, start)):
        return False
    word, next_word = last[1], following[1]
    if word.lower() in _NEVER_LAST:
        return True
    if next_word.isalpha() and not next_word.islower():
        return False
    if word.lower() in _ABBREVIATIONS or (word.isascii() and word[1:].islower() and not _VOWEL.search(word.lower())):
        return True
    if len(word) > _LONGEST_ABBREVIATION:
        return False
    if not next_word.isalpha():
        return word.istitle() and (next_word[0].isdigit() or len(next_word) <= 3)  # "Eq. 2", "Tab. S1"
    # A writer who starts sentences with capitals did not start one here, unless with a word such as "we" or "the".
    return text[previous_start].isupper() and next_word not in stop_words_of(language)


def _starts_after_labels(text: str, language: str) -> Iterator[int]:
    """Where sentences start after a single capital that is no initial."""
    for stop in _CAPITAL_AND_STOP.finditer(text):
        before, letter, after = stop[1], text[stop.start() - 1], stop[2]
        function_words = stop_words_of(language)
        is_noun = before.isalpha() and before.islower() and before not in function_words
        if (
            _LABELLED.fullmatch(before)
            or (is_noun and letter in _USUAL_LABELS and not _BEFORE_A_NAME.search(before))
            or (after.lower() in function_words and after not in ("May", "Will", "He", "Do", "So", "Per", "Von", "De"))
        ):
            yield stop.end()


def _insert_spaces(chunk: regex.Match[str]) -> str:
    return chunk[0] if _ADDRESS.search(chunk[0]) else _MISSING_SPACE.sub(_INSERTED_SPACE, chunk[0])


def _mask_tight_stop(stop: regex.Match[str]) -> str:
    """Keep the stops of "U.S." and "Ph.D.", which sentencex knows as abbreviations."""
    text, place = stop.string, stop.start()
    return "." if stop[0] == "." and "." in text[place + 2 : place + 4] and _is_short(text, place) else "_"


def _is_short(text: str, end: int) -> bool:
    return end < 3 or not text[end - 3 : end].isalpha()


def _starts(text: str, language: str) -> list[int]:
    """Where sentences start. Long text goes to sentencex a window at a time, which keeps the time linear."""
    starts = [0]
    position = 0
    while position + _WINDOW < len(text):
        found = [position + start for start in _window_starts(text[position : position + _WINDOW], language)]
        starts += found[:-1] or found  # the last one was judged without what follows it
        position = starts[-1] if found else position + _WINDOW - _LONGEST_QUOTATION
    return sorted({*starts, *(position + start for start in _window_starts(text[position:], language))})


def _window_starts(text: str, language: str) -> list[int]:
    starts = _segment(text, language)
    for start, end in pairwise([0, *starts, len(text)]):
        if end - start > _LONGEST_QUOTATION or (end - start == len(text) and _QUOTE_OR_BRACKET.match(text)):
            starts += [start + inner for inner in _segment(_QUOTE_OR_BRACKET.sub("_", text[start:end]), language)]
    return sorted(starts)


def _segment(text: str, language: str) -> list[int]:
    """Where each sentence but the first starts."""
    starts, position = [], 0
    for sentence in sentencex.segment(language, text)[:-1]:
        position += len(sentence)
        if position < len(text) and not (sentence.endswith(".") and text[position].isalnum()):
            starts.append(position)
    return starts
