"""One look for every figure: its colours, its font, and the room that text takes in that font."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from topicweft.files import atomic_path

FONT = "DejaVu Sans"  # it comes with matplotlib, so every machine measures alike; browsers' fonts are narrower
FONT_SIZE = 8.0  # of the text in graphs, in points

# Okabe and Ito's palette, which colour-blind readers can tell apart. The two families never share a figure.
_COLOURS = {
    "strtm-plus": "#D55E00",
    "strtm": "#0072B2",
    "htmm": "#009E73",
    "lperm": "#CC79A7",
    "plsa": "#E69F00",
    "nb-em": "#56B4E9",
    "phrasectm-plus": "#D55E00",
    "phraselda-plus": "#006045",
    "phrasectm": "#8A3D00",
    "phrasectm-printed": "#0072B2",
    "phrasectm-minus": "#56B4E9",
    "phraselda": "#009E73",
    "tng": "#CC79A7",
    "ctm": "#E69F00",
    "lda": "#F0E442",
    "word-ctm": "#000000",
}
_STYLE: Any = {
    "text.parse_math": False,  # "$x_1$" in a user's text stays text
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}


def model_colour(model: str) -> str:
    return _COLOURS.get(model, "#888888")


@contextmanager
def figure_to(paths: Iterable[Path], size: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure of this size in inches, then save it to each path in the form that its suffix names."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        for path in paths:
            undated = {"CreationDate": None} if path.suffix == ".pdf" else None
            with atomic_path(path) as temporary:
                figure.savefig(temporary, format=path.suffix[1:], metadata=undated)


@cache
def _character_width(character: str, bold: bool) -> float:
    properties = font_manager.FontProperties(family=[FONT], weight="bold" if bold else "normal")
    font = font_manager.get_font(font_manager.findfont(properties))
    if not font.get_char_index(ord(character)):
        return 1.15 * FONT_SIZE  # another font's glyph, or the sign for a missing one
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100 * FONT_SIZE  # from 16.16 fixed point


def text_width(text: str, bold: bool = False) -> float:
    return sum(_character_width(character, bold) for character in text)


def one_line(text: str) -> str:
    """Without line breaks, or the characters that neither fonts nor XML can hold."""
    kept = (" " if unicodedata.category(char) in ("Cc", "Cs") or char in "\ufffe\uffff" else char for char in text)
    return " ".join("".join(kept).split())


def wrap(text: str, width: float, max_lines: int, bold: bool = False) -> list[str]:
    """Break text at spaces into lines that fit. An ellipsis marks whatever is cut."""
    lines: list[str] = []
    for word in one_line(text).split():
        if lines and (len(lines) == max_lines or text_width(f"{lines[-1]} {word}", bold) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [_shorten(line, width, bold) for line in lines]


def _shorten(line: str, width: float, bold: bool) -> str:
    ends = np.cumsum([_character_width(character, bold) for character in line])
    if ends[-1] <= width:
        return line
    return line[: np.searchsorted(ends, width - text_width("…", bold))].rstrip(" ,") + "…"
