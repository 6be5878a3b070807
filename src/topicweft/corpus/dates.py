"""Dates and times as exports write them.

dateutil is not used, since it finds a date in almost any cell, settles 01/02 for each cell alone, and takes the
GMT+0100 of JavaScript for an hour behind Greenwich.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)}
# Hours ahead of UTC. Names with several meanings, such as CST and IST, are left out.
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "KST": 9, "AEST": 10, "AEDT": 11}
_TIME = re.compile(
    r"(?:T|[ :_]|,? at |, | - )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?(?P<zone>Z|UTC?|[A-Z]{2,3}[TK]|[A-Z][a-z]+/[A-Za-z_/]+))?"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: [A-Z]{3,4}| ?\([^()]+\)|\[[\w/+-]+\])?)?(?= |$)"
)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)")
_ZONE_AFTER_YEAR = re.compile(r"(?<=:\d\d)( \d{4})( [-+]\d{4})$")
_WEEKDAY = re.compile(r"(?i)^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? |\(\w\)$")
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?"
_IN_ONE_ORDER = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?:[-/.年년] ?)(?P<month>\d\d?|[a-z]{3})(?:[-/.月월] ?)(?P<day>\d\d?)[.日일]?",
        rf"{_DAY}(?: of |[ /-])?{_NAME},?[ /-]?(?P<year>\d{{4}}|\d\d)",
        rf"{_NAME}[ /-]{_DAY},?[ /-](?P<year>\d{{4}})",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",  # with points, the day comes first
    )
]
_IN_ANY_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")


def date_readings(texts: list[str]) -> list[list[datetime]]:
    """Every way to read all the texts as dates. They are in UTC if each has a known zone, and else as written."""
    readings: list[list[datetime]] = []
    for order in ("dmy", "mdy", "ymd"):
        with suppress(ValueError, OverflowError):
            dates = [_date(text, order) for text in texts]
            have_zones = all(date.tzinfo for date in dates)
            dates = [date.astimezone(UTC) if have_zones else date.replace(tzinfo=None) for date in dates]
            if dates not in readings:
                readings.append(dates)
            if not any(map(_IN_ANY_ORDER.search, texts)):
                break
    return readings


def _date(text: str, order: str) -> datetime:
    text = _COMPACT.sub(r"\1-\2-\3T\4:\5:\6", " ".join(text.split()))
    time = _TIME.search(text := _ZONE_AFTER_YEAR.sub(r"\2\1", text))
    rest = _WEEKDAY.sub("", text[: time.start()] + text[time.end() :] if time else text).strip()
    parts = next((found.groupdict() for pattern in _IN_ONE_ORDER if (found := pattern.fullmatch(rest))), None)
    if parts is None:
        found = _IN_ANY_ORDER.fullmatch(rest)
        # With a short year and no time, 1.2.10 is likelier a version, and 10-11-12 a code.
        if not found or (len(found[4]) == 2 and found[2] != "/" and not time):
            raise ValueError(text)
        names = [{"d": "day", "m": "month", "y": "year"}[letter] for letter in order]
        parts = dict(zip(names, found.group(1, 3, 4), strict=True))
    if len(parts["year"]) < 2:
        raise ValueError(text)
    year = int(parts["year"]) if len(parts["year"]) == 4 else datetime.strptime(parts["year"], "%y").year
    day = datetime(year, _MONTHS.get(parts["month"].lower()) or int(parts["month"]), int(parts["day"]))
    return _at(day, time) if time else day


def _at(day: datetime, time: re.Match[str]) -> datetime:
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] in "Pp")
    zone = None
    if time["sign"]:
        ahead = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        zone = timezone(ahead if time["sign"] == "+" else -ahead)
    elif time["zone"] in _ZONES:
        zone = timezone(timedelta(hours=_ZONES[time["zone"]]))
    microsecond = int((time["fraction"] or "").ljust(6, "0")[:6])
    return datetime(
        day.year, day.month, day.day, hour, int(time["minute"]), int(time["second"] or 0), microsecond, zone
    )
