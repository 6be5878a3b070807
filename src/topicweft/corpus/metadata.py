"""The columns that travel with the documents: their names, and their cells as text and as JSON."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from topicweft.corpus.cells import Missing
from topicweft.errors import InputError, listing


def plain_name(name: object) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def find_name(choice: str | int, names: Sequence[str], flag: str) -> str:
    """The column or sheet that the user means, by its name or its number from 1."""
    wanted = str(choice)
    found = [wanted] if wanted in names else [name for name in names if plain_name(name) == plain_name(wanted) != ""]
    if not found and not (wanted.isdecimal() and 1 <= int(wanted) <= len(names)):
        raise InputError(f"{flag} {wanted!r} is not there; choose from {listing(names)}")
    return found[0] if found else names[int(wanted) - 1]


def column_names(header: Sequence[Any], width: int = 0) -> list[str]:
    """A distinct name for each column."""
    names: dict[str, None] = {}
    for place, cell in zip_longest(range(1, max(width, len(header)) + 1), header):
        name = f"column {place}" if cell is None else " ".join((cell_text(cell) or "").split())
        while name in names:
            name = f"{name} ({place})"
        names[name] = None
    return list(names)


def cell_text(value: Any) -> str | None:
    """A cell as it would be shown, or None if it is missing."""
    if isinstance(value, Missing):
        return None
    if isinstance(value, str):
        # Half of a surrogate pair, as in an emoji that was cut in two, cannot be written to any file.
        return str(value) if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def json_value(value: Any) -> Any:
    """A cell in the types that JSON has. A date is ISO 8601, and whatever is missing is None."""
    if isinstance(value, Mapping):
        return {cell_text(name): json_value(item) for name, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [json_value(item) for item in value]
    if hasattr(value, "tolist"):
        return json_value(value.tolist())
    if isinstance(value, int) or (isinstance(value, float | Decimal) and math.isfinite(value)):
        return value if isinstance(value, int) else float(value)
    text = cell_text(value)
    return value.isoformat() if text and isinstance(value, datetime.date) else text


def filled_names(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """A column with neither a name nor a value is only a sheet's margin."""
    filled = {name for row in rows for name, cell in row.items() if cell is not None}
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if name in filled or not re.fullmatch(r"column \d+", str(name))]
