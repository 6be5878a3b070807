"""Which columns are numbers, dates or truth values, and how a saved corpus keeps their types."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from topicweft.corpus.cells import BareNA
from topicweft.corpus.dates import date_readings
from topicweft.corpus.metadata import cell_text, column_names, filled_names, json_value

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

SAVED = "topicweft"  # the field of a saved corpus's first record that holds the language and the metadata's types
# Missing only among numbers, dates or truth values: among words, NA may be Namibia.
_MISSING = re.compile(r"(?i)n/?a|nan|null|none|[-.?\u2013\u2014]|#[A-Z/0]+[!?]?")
# A leading zero or plus marks a code, and so do more digits than a spreadsheet holds.
_NUMBER = (
    r"-?(?:(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{group} \xa0\u202f']\d{{3}}){{1,4}})(?:[{point}]\d+)?|[{point}]\d+)"
)
_POINT_NUMBER = re.compile(_NUMBER.format(group=",", point=".") + r"(?:[eE][-+]\d{1,3})?|-?[Ii]nf(?:inity)?")
_COMMA_NUMBER = re.compile(_NUMBER.format(group=".", point=",") + r"(?:[eE][-+]\d{1,3})?")
_PLAIN_SIGNS = {0x2212: "-"} | {code + 0xFEE0: code for code in b"-.,0123456789"}  # a true minus, and full-width forms
_UNIT = re.compile(r" ?([$€£¥₹₩₽%]) ?")
_OWED = re.compile(r"^\((\d[\d.,]*)\)$|^(\d*[.,][\d.,]+)-$")  # how accounts write a negative amount
_CHOICES = re.compile(r"[1-9]\d?(?:,[1-9]\d?)?")  # "1,3" is also how a survey writes two ticked boxes
_CODE = re.compile(r"[A-Z]{2,5}")  # beside EU or APAC, NA is a name too


def typed_frame(rows: Sequence[Mapping[str, Any]], decimal_commas: bool = False) -> "pd.DataFrame":
    """A column becomes numbers, dates or truth values only if all its cells are such, and can be read in one way."""
    import pandas as pd

    names = filled_names(rows)
    columns = {cell_text(name): _typed(name, [row.get(name) for row in rows], decimal_commas) for name in names}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)))


def _typed(name: str, cells: list[Any], decimal_commas: bool) -> "pd.Series":
    import pandas as pd

    if any(isinstance(cell, list | tuple | set | dict) for cell in cells):
        return pd.Series(map(json_value, cells), dtype=object)
    texts = pd.Series([normalize("NFC", cell_text(cell) or "").strip() or None for cell in cells], dtype=object)
    values = [text for text in texts.dropna().unique() if not _MISSING.fullmatch(text)]
    is_stored_as_numbers = all(cell is None or type(cell) in (int, float, Decimal) for cell in cells)
    if values and is_stored_as_numbers and all(len(text) < 16 or not text.lstrip("-").isdecimal() for text in values):
        readings = [list(map(float, values))]
    else:
        readings = _numbers(values, decimal_commas) or _dates(values) or _truth_values(values)
    if not values or not readings or readings[0] != readings[-1]:
        _warn_of_doubt(name, values, readings)
        if not any(map(_CODE.fullmatch, values)):
            return pd.Series(
                [None if isinstance(cell, BareNA) else text for cell, text in zip(cells, texts, strict=True)]
            )
        return pd.Series(texts.tolist())
    column = texts.map(dict(zip(values, readings[0], strict=True)))
    has_gaps = column.isna().any()
    if isinstance(readings[0][0], bool):
        return column.astype("boolean" if has_gaps else bool)
    if isinstance(readings[0][0], float) and all(number % 1 == 0 and abs(number) < 2**53 for number in readings[0]):
        return column.astype("Int64" if has_gaps else "int64")
    return column


def _warn_of_doubt(name: str, texts: list[str], readings: list[list[Any]]) -> None:
    """Say why a column that looks like numbers or dates stays text."""
    if len(readings) > 1 and texts:
        doubt = next(text for text, one, other in zip(texts, readings[0], readings[-1], strict=True) if one != other)
        fix = "write dates as 2024-01-31, and numbers as 1234.5"
        log.warning("the column %r stays text, since %r can be read in two ways; %s", name, doubt, fix)
    others = [text for text in texts if not (text.isdecimal() or _POINT_NUMBER.fullmatch(text))]
    if not readings and 0 < len(others) <= len(texts) / 4:
        log.warning("the column %r stays text, since %r is not a plain number", name, others[0][:60])


def _numbers(texts: list[str], decimal_commas: bool) -> list[list[Any]]:
    """Every way to read the texts as numbers. A point is decimal, unless semicolons suggest a European file."""
    texts = [text.translate(_PLAIN_SIGNS) for text in texts]
    if len({unit for text in texts for unit in _UNIT.findall(text)}) == 1 and all(map(_UNIT.search, texts)):
        texts = [_UNIT.sub("", text).strip() for text in texts]
    if not all(map(_OWED.fullmatch, texts)):  # or they may be numbered items
        texts = [_OWED.sub(r"-\1\2", text) for text in texts]
    readings: list[list[Any]] = []
    for pattern, point in ((_POINT_NUMBER, "."), (_COMMA_NUMBER, ",")):
        if all(map(pattern.fullmatch, texts)):
            readings.append([float(re.sub(rf"[^\w{point}+-]", "", text).replace(",", ".")) for text in texts])
    # A program that writes 3 for 3.000 would write 1.2 for 1.200, so there the point may mark thousands.
    is_uneven = any("." not in text for text in texts) and any("." in text and text.endswith("0") for text in texts)
    if len(readings) == 2 and not decimal_commas and not is_uneven and not any("," in text for text in texts):
        return readings[:1]
    if len(readings) == 1 and not decimal_commas and all(map(_CHOICES.fullmatch, texts)):
        return [*readings, [text if "," in text else float(text) for text in texts]]
    return readings


def _dates(texts: list[str]) -> list[list[Any]]:
    import pandas as pd

    return [[pd.Timestamp(date).as_unit("us") for date in dates] for dates in date_readings(texts)]


def _truth_values(texts: list[str]) -> list[list[Any]]:
    are_such = all(text.lower() in ("true", "false") for text in texts)
    return [[text.lower() == "true" for text in texts]] if are_such else []


def describe_types(frame: "pd.DataFrame", with_index: bool) -> dict[str, Any]:
    """What `restored_frame` needs besides the cells."""
    import pandas as pd

    def describe(values: Any) -> Any:
        if isinstance(values.dtype, pd.CategoricalDtype):
            return {"categories": json_value(list(values.dtype.categories)), "ordered": values.dtype.ordered}
        holds_dates = values.dtype == object and pd.api.types.infer_dtype(values) in ("date", "datetime")
        return "datetime64[us]" if holds_dates else str(values.dtype)

    types = [describe(column) for _, column in frame.items()]
    about: dict[str, Any] = {"types": dict(zip(column_names(list(frame.columns)), types, strict=True))}
    if with_index:
        about["index"] = {"names": json_value(list(frame.index.names)), "type": describe(frame.index)}
    return about


def restored_frame(records: Sequence[Mapping[str, Any]], about: Mapping[str, Any]) -> "pd.DataFrame":
    """The metadata of saved records. Fields that someone has added since are typed as in any other file."""
    import pandas as pd

    def restore(cells: list[Any], kind: Any) -> pd.Series:
        column = pd.Series(cells, dtype=object)
        with suppress(ValueError, TypeError, OverflowError):  # the file may have been edited
            if isinstance(kind, dict):
                return column.astype(pd.CategoricalDtype(**kind))
            if str(kind).startswith("datetime64"):
                return pd.to_datetime(column, format="ISO8601", utc="," in kind).astype(kind)
            return column if kind == "object" else column.astype(kind).mask(column.isna())
        return column

    types, index = about.get("types", {}), about.get("index")
    added = [
        {key: cell for key, cell in record.items() if key.partition(".")[0] not in (SAVED, "metadata", "index")}
        for record in records
    ]
    frame = typed_frame(added)
    for key in dict.fromkeys(key for record in records for key in record if key.startswith("metadata.")):
        name = key.removeprefix("metadata.")
        frame[name] = restore([record.get(key) for record in records], types.get(name, "object"))
    if index:
        labels = [record.get("index") for record in records]
        if len(index["names"]) > 1:
            return frame.set_axis(
                pd.MultiIndex.from_tuples([tuple(label or ()) for label in labels], names=index["names"])
            )
        return frame.set_axis(pd.Index(restore(labels, index["type"]), name=index["names"][0]))
    return frame
