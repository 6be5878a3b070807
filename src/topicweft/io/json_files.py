"""Read JSON and JSON Lines. The content tells which it is, since the two are often misnamed."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.io import limits
from topicweft.io.decoding import bounded_lines
from topicweft.io.objects import read_items, read_mapping
from topicweft.settings.reading import ReadOptions

_DECODER = json.JSONDecoder(strict=False)  # allows a raw tab inside a string
_SPACE = re.compile(r"[\s\ufeff\x1a\0]*")
_START = re.compile(r'\s*(?:\{\s*(?:"[^"\n]*"\s*:|\})|\[\s*(?:\{|\[\s*["\[]|"(?:[^"\\]|\\.)*+"\s*[,\]]|\]\s*$))')


def looks_like_json(start: str) -> bool:
    return bool(_START.match(start))


def read_json(text: IO[str], options: ReadOptions, named_lines: bool) -> Corpus:
    if is_a_value_a_line(text):
        corpus, form = read_items(line_values(text), options), "jsonl"
    else:
        values = list(_values(text.read()))
        form = "json"
        if len(values) == 1 and isinstance(values[0], dict) and not named_lines:
            corpus = read_mapping(values[0], options)
        elif len(values) == 1 and isinstance(values[0], list):
            corpus = read_items(values[0], options)
        else:
            corpus, form = read_items(values, options), "jsonl"
    corpus.reading["format"] = form
    return corpus


def is_a_value_a_line(text: IO[str]) -> bool:
    try:
        first, _ = islice(filter(str.strip, bounded_lines(text)), 2)
        _DECODER.decode(first)
    except (ValueError, RecursionError):
        return False
    finally:
        text.seek(0)
    return True


def line_values(text: IO[str]) -> Iterator[Any]:
    for number, line in enumerate(bounded_lines(text), 1):
        yield from _values(line.rstrip(), number)


def _values(text: str, first_line: int = 1) -> Iterator[Any]:
    """Each JSON value in turn."""
    end = 0
    while (start := _skip_space(text, end)) < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
            too_deep = text.count("[", start, end) + text.count("{", start, end) > limits.MAX_JSON_DEPTH
            too_deep = too_deep and _is_too_deep(value)
        except RecursionError:
            too_deep = True
        except ValueError as error:
            raise InputError(_describe(error, text, start, first_line)) from None
        if too_deep:
            line = first_line + text.count("\n", 0, start)
            raise InputError(f"line {line:,}: more than the limit of {limits.MAX_JSON_DEPTH} levels of nesting")
        yield value


def _skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _describe(error: ValueError, text: str, start: int, first_line: int) -> str:
    line = first_line + text.count("\n", 0, start)
    if not isinstance(error, json.JSONDecodeError):
        return f"line {line:,} holds a number that is too long"
    found = first_line + error.lineno - 1
    origin = f", in the value that starts on line {line:,}" if found != line else ""
    return f"line {found:,} is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno:,}{origin})"


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.MAX_JSON_DEPTH):
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True
