"""Tell which words are inflections of one word.

Snowball's stemmers find the candidates. They were made for search, and also join words that only share a root, such as
"animal" and "animation", or Spanish "casa" and "caso". So each key has a second part that keeps those apart.
"""

import re
from collections.abc import Container, Sequence

from Stemmer import Stemmer

_SNOWBALL = "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy it lt ne nl no pl pt ro ru sr sv ta tr"
_STEMMERS = {code: code for code in _SNOWBALL.split()} | {"gl": "pt", "hr": "sr", "sk": "cs"}
_IRREGULAR_ENGLISH = """
children=child men=man women=woman mice=mouse feet=foot teeth=tooth buses=bus gases=gas lenses=lens wives=wife
knives=knife shelves=shelf halves=half thieves=thief wolves=wolf analyses=analysis crises=crisis diagnoses=diagnosis
hypotheses=hypothesis metastases=metastasis criteria=criterion indices=index matrices=matrix vertices=vertex
nuclei=nucleus stimuli=stimulus fungi=fungus sera=serum larvae=larva bought=buy sold=sell paid=pay sent=send spent=spend
built=build broke=break broken=break stole=steal stolen=steal wrote=write written=write chose=choose chosen=choose
drove=drive driven=drive grew=grow grown=grow flew=fly flown=fly taught=teach caught=catch fought=fight slept=sleep
withdrew=withdraw withdrawn=withdraw froze=freeze frozen=freeze forgot=forget forgotten=forget ate=eat eaten=eat
said=say told=tell made=make took=take taken=take gave=give given=give went=go gone=go goes=go came=come knew=know
known=know kept=keep held=hold shown=show began=begin begun=begin brought=bring lost=lose won=win
"""
_IRREGULAR = dict(pair.split("=") for pair in _IRREGULAR_ENGLISH.split())
_ENGLISH_ENDING = re.compile(r"(?:ed|es|ings?)$")
_HISSING = ("s", "x", "z", "ch", "sh", "o", "i")  # what a plain -es follows
_DERIVATION = re.compile(
    "dor|tor|t?ric|c?i[oó]n|[tz]ion|ç[aãõó]|[iae]?[dt][aà]d|it[aàé]|is[mt]|m(?:i?ent)|[ae]n[cz]|bl|bil|v[ei]l|iv|os[oa]"
    "|eu[rsx]|iqu|ic[oa]|log|ung|heit|keit|lich|isch|heid|ing|lijk|baar|ост"
)
_ROMANCE = ("ca", "es", "fr", "gl", "it", "pt")
_SHORT_STEM = 5  # letters. In those languages, unrelated words often share a stem that is no longer.
_PLURAL = re.compile(r"(?:(?<=[lnrdzj])es?|(?<=[^s])[sx])$")


def inflection_keys(words: Sequence[str], language: str, known: Container[str] = ()) -> list[str]:
    """A key for each lower-cased word, which its inflections and possessives share. `known` are the text's words."""
    if language == "en":
        return _english_keys(words, known)
    if language not in _STEMMERS:
        return list(words)
    stemmer = Stemmer(_STEMMERS[language], 0)
    if language in ("es", "gl", "pt"):  # the stemmers miss many plurals in -es: "leyes", "ciudades", "luces"
        words = [_without_es(word, known) for word in words]
    keys = []
    for word, stem in zip(words, stemmer.stemWords(words), strict=True):
        if language in _ROMANCE and len(stem) <= _SHORT_STEM:
            keys.append(f"{stem} {_singular(word, stem, language, known)}")
            continue
        derivation = _DERIVATION.search(word, len(stem))
        # A stemmer may take the end of a bare noun for an ending, and cut it shorter than its other cases.
        root = stemmer.stemWord(stem) if stem in known and language not in _ROMANCE else stem
        keys.append(f"{root} {derivation[0][-2:]}" if derivation else root)
    return keys


def stems_of(words: Sequence[str], language: str) -> list[str]:
    """The bare stems, which words of one root share too, such as "comfort" and "comfortable"."""
    return Stemmer(_STEMMERS[language], 0).stemWords(words) if language in _STEMMERS else list(words)


def _english_keys(words: Sequence[str], known: Container[str]) -> list[str]:
    bare = [word.removesuffix("'s") for word in words]
    regular = list(map(_IRREGULAR.get, bare, bare))
    keys = []
    for word, stem in zip(regular, Stemmer("en", 0).stemWords(regular), strict=True):
        rest = word[len(stem) :]
        if rest in ("", "s") or (stem[-1:] == "i" and rest in ("e", "es", "ed", "ing")):
            keys.append(stem)
            continue
        base = _ENGLISH_ENDING.sub("", word)
        # Only the text can tell whether an ending took the place of an e: "priced" from "price", but "parked".
        if base != word and not (word.endswith("es") and not base.endswith(_HISSING)):
            has_e = f"{base}e" in known or (f"{base}es" in known and not base.endswith(_HISSING))
        else:
            base, has_e = (
                (base if base.endswith("ss") else base.removesuffix("s")).removesuffix("e"),
                word.endswith(("e", "es")),
            )
        rest = base[len(stem) :].rstrip("iy")
        rest = "" if rest == stem[-1] else rest  # "stopped" doubles the stem's last letter
        keys.append(f"{stem} {rest}{'e' * has_e}".rstrip() if stem[-1] != "e" or rest else stem)
    return keys


def _without_es(word: str, known: Container[str]) -> str:
    if len(word) < 5 or not word.endswith("es") or word[:-1] in known:
        return word
    return next((one for one in (word[:-2], re.sub("ces$", "z", word)) if one in known), word)


def _singular(word: str, stem: str, language: str, known: Container[str]) -> str:
    """What a word's singular and plural have after their stem."""
    if language == "it":
        is_feminine = word.endswith("a") or (word.endswith("e") and f"{word[:-1].removesuffix('h')}a" in known)
        return word[len(stem) : -1].removeprefix("h") + "a" * is_feminine
    if language == "ca" and word.endswith("es"):
        return f"{word[len(stem) : -2]}a"
    return (word.rstrip("sx") if language == "fr" else _PLURAL.sub("", word))[len(stem) :]
