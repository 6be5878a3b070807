"""Subtitles and chat exports: what was said, apart from who said it and when."""

import re
from itertools import groupby
from typing import Any

from topicweft.errors import InputError
from topicweft.io.records import Records

_CLOCK = r"(?:\d+:)?\d\d?:\d\d?[.,]\d+"
_CUE = re.compile(rf"(?m)^ *({_CLOCK})(?: *--> *{_CLOCK}.*|,{_CLOCK})\n((?:(?!(?:\d+\n)?.*-->).+\n?)*)")
_VOICE = re.compile(r"<v(?:\.[^ >]*)? ([^>]+)>")
_SPEAKER = re.compile(r"(\w[^:.!?\n]{0,40}): +")
_NOT_SPEECH = re.compile(r"</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|^\([^()]*\)$|^(?:-|>>|&gt;&gt;) *|[♪♫]")
_LONGEST_PASSAGE = 500  # characters; automatic captions have no full stops

_DATE = r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}\.?"
_TIME = r"(?:[^\W\d]{2} ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\W\d]{1,2}\.?\s?(?:[Mm]\.?)?)?"
_STAMPS = [
    re.compile(rf"(?m)^[\u200e\u200f]?{pattern}")
    for pattern in (
        rf"(?P<date>{_DATE},? (?:\w{{1,3}} )?{_TIME}) [-\u2013] ",  # WhatsApp on Android
        rf"\[(?P<date>{_DATE},? {_TIME}|{_TIME}, {_DATE})\] ",  # WhatsApp elsewhere, and many others
        r"[\[(]?(?P<time>\d\d?:\d\d(?::\d\d)?)[\])]?[ \t]+(?:From +)?",  # Zoom, IRC, and transcripts
    )
]
_SENDER = re.compile(r"<([^<>\s]+)> |([^:\n]{1,60}?)(?: +[Tt]o +[^:\n]{1,60}?)? ?:(?:\s|$)")
# WhatsApp's own words, in place of a photo or a deleted message.
_NOTICE = re.compile(
    r"(?im)<[^<>\n]+>$|^\u200e.{0,150}$|\u200e\w+ omitted$|^\S+\.\w{3,4} \([^()\n]+\)$|^(?:null|"
    r"this message was deleted|you deleted this message|missed (?:voice|video) call|"
    r"diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|se eliminó este mensaje|"
    r"eliminaste este mensaje|ce message a été supprimé|vous avez supprimé ce message|mensagem apagada|"
    r"questo messaggio è stato eliminato|hai eliminato questo messaggio|dit bericht is verwijderd|"
    r"данное сообщение удалено|pesan ini dihapus|bu mesaj silindi)\.?$"
)
_UNREAD_SUBTITLES = re.compile(
    r"(?i)\s*(?:\[Script Info\]|<SAMI>|Scenarist_SCC|(?:\{\d+\}\{\d+\}.*\n){2}"
    r"|(?:\[\w+:.*\]\s+)*(?:\[\d\d:\d\d\.\d+\].*\s+){3})"
)
# Telegram, Discord, Slack and Teams put the sender and the time on a line of their own.
_HEADING = re.compile(
    rf"(?m)^(?:\[{_DATE},? {_TIME}\] [^:\n]{{1,40}}"
    rf"|[^\W\d][^\t,;|\n]{{0,40}}(?:,? +\[|  | \u2014 )(?:{_DATE},? )?{_TIME}\]?:?) *$"
)


def speech_format(start: str, is_one_document: bool) -> str | None:
    """What a file's start shows. Subtitles and chats in a form that we cannot read are refused."""
    if start.startswith("WEBVTT") or ((cue := _CUE.search(start)) and start.count("\n", 0, cue.start()) < 5):
        return "subtitles"
    if _UNREAD_SUBTITLES.match(start):
        raise InputError("it holds subtitles in a form that cannot be read; save them as .srt or .vtt")
    if _stamp(start):
        return "chat"
    n_lines = sum(map(bool, start.splitlines()))
    if not is_one_document and len(_HEADING.findall(start)) > max(2, n_lines / 8):
        raise InputError(
            "it is a chat export or transcript with each sender on a line above the text; "
            "export it as CSV or JSON, or give --format lines to take each line as it is"
        )
    return None


def subtitle_records(text: str) -> Records:
    """A speaker's cues are joined until a sentence ends."""
    passages: list[dict[str, Any]] = []
    for time, speaker, words in _cues(text):
        last: dict[str, Any] = passages[-1] if passages else {"speaker": None, "text": "."}
        has_ended = re.search(r"(?<!\.)[.!?\u3002\uff01\uff1f\u061f\u0964]\W*$", last["text"][-9:])
        if has_ended or speaker != last["speaker"] or len(last["text"]) > _LONGEST_PASSAGE:
            passages.append({"text": words, "speaker": speaker, "start": time})
        else:
            last["text"] += f" {words}"
    return enumerate(passages)


def _cues(text: str) -> list[tuple[str, str | None, str]]:
    """Each line of speech, after its time and speaker."""
    cues = _CUE.findall(re.sub(r"(?m)[ \t]+$(?=\n(?:\n|\d+\n))", "", text))
    has_names = 2 * sum(bool(_SPEAKER.match(words)) for _, words in cues) > len(cues)  # as Zoom writes them
    lines = []
    for time, words in cues:
        named = _SPEAKER.match(words) if has_names else None
        speaker = named[1] if named else None
        for line in words[named.end() if named else 0 :].splitlines():
            speaker = voice[1] if (voice := _VOICE.search(line)) else speaker
            if spoken := " ".join(_NOT_SPEECH.sub("", line.strip()).split()):
                lines.append((time, speaker, spoken))
    # Captions that roll up the screen repeat the line before.
    return [next(same) for _, same in groupby(lines, key=lambda line: line[1:])]


def _stamp(text: str) -> re.Pattern[str] | None:
    """The stamp that opens the file's messages. A diary has stamps too, but no senders who come back."""
    for stamp in _STAMPS:
        found = list(stamp.finditer(text, 0, 2**16))
        senders = [name[1] or name[2] for one in found if (name := _SENDER.match(text, one.end()))]
        is_chat = 2 * len(senders) > len(found) and (len(set(senders)) < len(senders) or "date" in stamp.groupindex)
        if is_chat and len(senders) > 1 and text.count("\n", 0, found[0].start()) < 5:
            return stamp
    return None


def chat_records(text: str) -> Records:
    """A message each, of however many lines. What has no sender is the program's own notice."""
    stamp = _stamp(text) or _STAMPS[0]
    _, *pieces = stamp.split(text)
    column = next(iter(stamp.groupindex))
    records = []
    for when, body in zip(pieces[::2], pieces[1::2], strict=True):
        if name := _SENDER.match(body):
            said = _NOTICE.sub("", body[name.end() :].strip()).strip()
            records.append({"text": said, "sender": (name[1] or name[2]).strip(), column: when})
    return enumerate(records)
