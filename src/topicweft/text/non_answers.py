"""Recognise what people write in a survey's box when they have nothing to say."""

import re
import unicodedata
from functools import cache

_LONGEST = 80  # characters

# Each entry is written without accents, apostrophes or capitals, as `_plain` leaves a text.
_NON_ANSWERS = {
    "en": "n a, na, no, nope, none, nil, null, nan, blank, nothing, nothing else, nothing more, nothing to add, "
    "nothing to say, nothing to report, nothing in particular, nothing comes to mind, nothing i can think of, "
    "none that i can think of, cant think of anything, cant think of any, cannot think of anything, no comment, "
    "no comments, no further comment, no further comments, no other comments, no additional comments, no answer, "
    "no response, no reason, no opinion, no idea, no clue, no suggestions, no feedback, dont know, do not know, dunno, "
    "idk, dk, not sure, unsure, not applicable, does not apply, doesnt apply, cant say, cannot say, dont remember, "
    "cant remember, dont care, prefer not to say, prefer not to answer, rather not say, refused, skip, pass, "
    "see above, as above, same as above, not, x, xx, xxx",
    "de": "nein, nichts, keine, kein kommentar, keine ahnung, keine angabe, keine angaben, k a, ka, keine meinung, "
    "keine anmerkungen, keine antwort, weiss nicht, weiss es nicht, nicht zutreffend, trifft nicht zu, entfallt, "
    "nichts hinzuzufugen, fallt mir nichts ein, mir fallt nichts ein, siehe oben",
    "es": "nada, ninguno, ninguna, no se, no lo se, no sabe, no contesta, ns nc, ns, nc, ni idea, no tengo idea, "
    "sin comentarios, sin comentario, ningun comentario, no aplica, no procede, nada que anadir, nada que agregar, "
    "nada que decir, nada mas, no estoy seguro, no estoy segura, sin respuesta",
    "fr": "non, rien, aucun, aucune, ras, r a s, nsp, ne sais pas, sais pas, ne sait pas, aucune idee, sans avis, "
    "pas davis, sans opinion, sans objet, sans commentaire, sans commentaires, pas de commentaire, "
    "pas de commentaires, aucun commentaire, rien a ajouter, rien a dire, rien a signaler, neant, non applicable",
    "it": "niente, nulla, nessuno, nessuna, non so, non lo so, non saprei, nessun commento, nessuna idea, boh, "
    "niente da aggiungere, nulla da aggiungere, niente da dire, non applicabile",
    "pt": "nao, nenhum, nenhuma, nao sei, nao sabe, sem comentarios, sem opiniao, nao se aplica, nada a declarar, "
    "nada a acrescentar, nada a dizer, nao faco ideia",
    "nl": "nee, niets, niks, geen, geen idee, weet niet, weet ik niet, weet het niet, geen mening, geen commentaar, "
    "geen opmerkingen, nvt, n v t, niet van toepassing, niets toe te voegen",
    "sv": "nej, inget, ingenting, vet inte, vet ej, ingen aning, ingen kommentar, inga kommentarer, ingen asikt",
    "da": "nei, intet, ved ikke, vet ikke, ingen anelse, ingen kommentarer, ikke relevant",
    "fi": "ei, ei mitaan, en tieda, en osaa sanoa, eos, ei kommentteja, ei kommentoitavaa, ei lisattavaa",
    "pl": "nie, nic, brak, nie wiem, brak uwag, bez komentarza, nie mam zdania, nie dotyczy, trudno powiedziec",
    "cs": "ne, nevim, neviem, bez komentare, bez komentara",
    "ro": "nu, nimic, nu stiu, fara comentarii, nu este cazul",
    "hu": "nem, semmi, nincs, nem tudom, nincs velemenyem",
    "tr": "yok, hayır, bilmiyorum, yorum yok, fikrim yok, hicbir sey",  # noqa: RUF001
    "id": "tidak, tidak ada, tidak tahu, tidak ada komentar",
    "ru": "нет, ничего, не знаю, без комментариев, нет комментариев, затрудняюсь ответить, нет ответа, "
    "нечего добавить, нечего сказать, ні, нічого, без коментарів, важко сказати",
    "el": "οχι, τιποτα, δεν ξερω, δεν γνωριζω, κανενα σχολιο",
    "ar": "لا, لا شيء, لا اعرف, لا ادري, لا اعلم, لا يوجد, لا تعليق",
    "he": "לא, אין, לא יודע, לא יודעת, אין הערות",
    "hi": "नहीं, कुछ नहीं, पता नहीं, कोई टिप्पणी नहीं",
    "zh": "无, 無, 没有, 沒有, 暂无, 不知道, 不清楚, 不适用, 没意见, 没有意见, 无意见, 沒意見, 无可奉告",
    "ja": "なし, 無し, ない, 特になし, 特に無し, 特にない, ありません, 特にありません, わからない, 分からない, "
    "わかりません, 分かりません, ノーコメント",
    "ko": "없음, 없다, 없습니다, 없어요, 모름, 모르겠다, 모르겠습니다, 모르겠어요, 잘 모르겠습니다, 해당 없음",
}
# These may stand anywhere in a non-answer, and change nothing.
_FILLERS = (
    "i, im, am, id, have, ive, really, honestly, just, sorry, thanks, thank you, at all, at this time, at the moment, "
    "right now, for now, so far, to be honest, ich, leider, danke, je, merci, yo, gracias, eu, grazie, ik, jag, я"
)


def is_non_answer(text: str) -> bool:
    """Whether a whole text is only such phrases, or only punctuation. An empty one is not."""
    if len(text) > _LONGEST or not text.strip():
        return False
    words = _plain(text)
    if not words:
        return not any(unicodedata.category(character) == "So" for character in text)  # an emoji says something
    return bool(_pattern().fullmatch(_fillers().sub("", f"{words} ")))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", re.sub("['`\u2019\u00b4]", "", text.casefold()))
    return " ".join(re.findall(r"[^\W_]+", "".join(one for one in letters if unicodedata.category(one)[0] != "M")))


@cache
def _fillers() -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(map(_plain, _FILLERS.split(', ')))}) ")


@cache
def _pattern() -> re.Pattern[str]:
    entries = {_fillers().sub("", f"{_plain(one)} ") for line in _NON_ANSWERS.values() for one in line.split(", ")}
    return re.compile(f"(?:{'|'.join(sorted(entries))}){{1,4}}")
