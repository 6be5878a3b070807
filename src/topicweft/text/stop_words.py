"""Languages, and their stop words. Each list has function words only: no noun, adjective or full verb."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from topicweft.text.words import Tokenizer

_NAMES = """
afrikaans=af arabic=ar armenian=hy basque=eu bengali=bn breton=br bulgarian=bg catalan=ca chinese=zh croatian=hr
czech=cs danish=da dutch=nl english=en esperanto=eo estonian=et finnish=fi french=fr galician=gl german=de greek=el
gujarati=gu hausa=ha hebrew=he hindi=hi hungarian=hu indonesian=id irish=ga italian=it japanese=ja korean=ko kurdish=ku
latin=la latvian=lv lithuanian=lt malay=ms marathi=mr norwegian=no persian=fa polish=pl portuguese=pt romanian=ro
russian=ru slovak=sk slovenian=sl somali=so sotho=st spanish=es swahili=sw swedish=sv tagalog=tl thai=th turkish=tr
ukrainian=uk urdu=ur vietnamese=vi yoruba=yo zulu=zu
icelandic=is macedonian=mk serbian=sr welsh=cy
"""
LANGUAGES = dict(pair.split("=") for pair in _NAMES.split())


def language_code(name: str) -> str | None:
    """The code in "French", "FR" or "fr-CA". None for what is neither a known name nor shaped like a code."""
    name = name.strip().lower()
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z]{2,4})?", name)
    return LANGUAGES.get(name) or (code[1] if code else None)


# Function words only: the usual English lists also drop content such as "system", "computer" and "bill".
_ENGLISH = """
a about above across actually after again against ago all almost along already also although always am among an and
another any anybody anyone anything anyway anywhere are aren't around as at away be became because become becomes been
before behind being below beside besides between beyond both but by can can't cannot could couldn't despite did didn't
do does doesn't doing don't done down during e.g. each either else enough etc even ever every everybody everyone
everything except few for from further get gets getting got had hadn't has hasn't have haven't having he he'd he'll he's
hence her here here's hers herself him himself his how however i i'd i'll i'm i've i.e. if in indeed instead into is
isn't it it'll it's its itself just least less let's many may maybe me might more moreover most much must my myself
neither never no nobody none nor not nothing now of off often on once one ones only onto or other others otherwise our
ours ourselves out over own per perhaps quite rather really same several shall she she'd she'll she's should shouldn't
since so some somebody someone something sometimes somewhat somewhere still such than that that's the their theirs them
themselves then there there's thereby therefore these they they'd they'll they're they've this those though through
throughout thus to together too toward towards under unless until up upon us very via was wasn't we we'd we'll we're
we've were weren't what what's whatever when whenever where whereas whether which while who who's whom whose why will
with within without won't would wouldn't yet you you'd you'll you're you've your yours yourself
"""


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """The function words of a language, given by its code. There are none for one that is not among `LANGUAGES`."""
    if language == "en":
        return frozenset(_ENGLISH.split())
    lists = Path(__file__).with_name("function_words.txt").read_text(encoding="utf-8").split("\n\n")
    words = next((one.split()[1:] for one in lists if one.startswith(f"{language}:")), [])
    if language == "ja":  # what ICU leaves of the endings of verbs
        words += map(chr, range(0x3041, 0x3097))
    if language == "ro":  # older keyboards have a cedilla for the comma
        words += [word.translate(str.maketrans("șț", "şţ")) for word in words]
    return spell_entries(words, Tokenizer(language))


def function_words_of(tokenizer: Tokenizer) -> frozenset[str]:
    """Those of every language that a model found in its corpus."""
    return frozenset[str]().union(*map(stop_words_of, tokenizer.languages))


def spell_entries(entries: Iterable[str], tokenizer: Tokenizer) -> frozenset[str]:
    """An entry of several tokens stays a phrase, since its parts may be content words."""
    return frozenset(spelling for entry in entries for spelling in tokenizer.spellings(str(entry)))
