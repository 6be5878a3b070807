"""The marks that a medium leaves in text: retweets, mentions, escapes and the tags of speakers."""

import re
from collections import Counter
from collections.abc import Sequence

import regex

from topicweft.corpus import Corpus

_GAP = " | "  # a mark, so that no phrase forms across what was taken out
_MENTION = re.compile(r"(?:\b(?i:rt|mt|via|cc)\b:?\s*)?(?<![\w@])@\w[\w.@-]*(?:['\u2019]s)?")
_RETWEET = re.compile(r"^RT\s*:|(?<=\b(?i:please) )RT\b|(?<=\b(?i:pls|plz) )RT\b")
# The first two groups are Windows paths and TeX commands, which stay.
_ESCAPE = re.compile(
    r"(\b[A-Za-z]:\\(?![nr]\\|n[A-Z\s])\S*)"
    r"|(\\(?:n(?:u|eq?|abla|ot|ewcommand|ewline|oindent)|t(?:au|heta|imes|ilde|o|ext\w*)|r(?:ho|ef|ight\w*|m))\b)"
    r"|\\+[nrt]"
)
# What is left of HTML's entities when an export drops their ampersands, as in "it #39;s".
_APOSTROPHE = re.compile(r" ?&?#(?:0?39|146|8217);")
_ENTITY = re.compile(r"&?(?:#\d+|\b(?:amp|quot|nbsp));|&[lg]t;")
_TIME = r"[\[(]?\d{1,2}[:.]\d\d(?:[:.,]\d+)*(?:\ ?[AaPp][Mm])?[\])]?"
_NAME = r"[\p{Lu}\p{Lo}\d][\w.'\u2019\#-]*"
_TAG = regex.compile(
    rf"""[>\s*-]*(?:{_TIME}[\s-]*)?
    (?P<speaker> {_NAME}(?:\ (?:\p{{Ll}}{{2,3}}\ )?{_NAME}){{0,3}} | \p{{L}}\w*(?:\ \w{{1,2}})? )
    (?:\ ?[(\[][^)\]]{{1,40}}[)\]]|\ {_TIME})? \**\ ?(?::\**(?=\s|$)|\uff1a)""",
    regex.VERBOSE,
)
_TRANSCRIBERS_NOTE = re.compile(r"\[[^\]]{1,30}\]")  # [inaudible]
_LONGEST_TAG = 100  # characters

_SAMPLE_DOCUMENTS, _SAMPLE_SENTENCES = 500, 2000
_FEWEST_TURNS = 3  # of one speaker
_TAGGED = 0.3  # the share of documents that must have a tag
_TAGGED_SENTENCES = 0.05


def without_chatter(sentence: str, speakers: bool) -> str:
    """With `speakers`, also without the tag that opens it and the notes of its transcriber."""
    if "\\" in sentence:
        sentence = _ESCAPE.sub(lambda found: found[1] or found[2] or _GAP, sentence)
    if ";" in sentence:
        sentence = _ENTITY.sub(_GAP, _APOSTROPHE.sub("'", sentence))
    if "@" in sentence:
        sentence = _MENTION.sub(_GAP, sentence)
    if "RT" in sentence:
        sentence = _RETWEET.sub(_GAP, sentence)
    if speakers:
        tag = _tag(sentence)
        sentence = _TRANSCRIBERS_NOTE.sub(_GAP, sentence[tag.end() :] if tag else sentence)
    return sentence


def has_speakers(corpus: Corpus) -> bool:
    """Whether tags open the turns of a conversation. Headings such as "Parking:" differ: the text uses their words."""
    step = -(-len(corpus) // _SAMPLE_DOCUMENTS) or 1
    documents = [corpus[number].sentences for number in range(0, len(corpus), step)]
    documents = [own[: max(_SAMPLE_SENTENCES // len(documents), 10)] for own in documents if own]
    tags = [[_speaker(tag) for tag in map(_tag, sentences) if tag] for sentences in documents]
    turns = Counter(speaker for own in tags for speaker in own)
    regulars = {speaker for speaker, n in turns.items() if n >= _FEWEST_TURNS}
    n_turns, sentences = sum(turns[speaker] for speaker in regulars), [one for own in documents for one in own]
    if sum(not regulars.isdisjoint(own) for own in tags) < _TAGGED * len(documents):
        return False
    return n_turns > _TAGGED_SENTENCES * len(sentences) and _uses(regulars, sentences) < 1.5 * n_turns


def _tag(sentence: str) -> regex.Match | None:
    head = sentence[:_LONGEST_TAG]
    return _TAG.match(head) if ":" in head or "\uff1a" in head else None


def _speaker(tag: regex.Match) -> str:
    return re.sub(r"\d+", "0", tag["speaker"].lower())


def _uses(speakers: set[str], sentences: Sequence[str]) -> int:
    """As tags or not. A speaker such as "I" or "A" is also a common word, so only the tags of those count."""
    text = re.sub(r"\d+", "0", "\n".join(sentences).lower())
    names = (re.escape(name) + (":" if len(name) < 3 else r"\b") for name in sorted(speakers, key=len, reverse=True))
    return len(re.findall(rf"\b(?:{'|'.join(names)})", text))
