"""One look for every figure: its colours, its font, and the room that text takes in that font."""

import logging
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from topicweft.runtime.files import atomic_path

log = logging.getLogger(__name__)

FONT = "DejaVu Sans"  # it comes with matplotlib, so every machine measures alike; browsers' fonts are narrower
FONT_SIZE = 8.0  # of the text in graphs, in points

# Okabe and Ito's palette, which colour-blind readers can tell apart. The two families never share a figure.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000")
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
    "phraselda-paper": "#80CFB9",
    "tng-paper": "#E6BCD3",
    "ctm-paper": "#F3CF80",
    "lda-paper": "#F8F2A1",
}
_STYLE: Any = {
    "text.parse_math": False,  # "$x_1$" in a user's text stays text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "topicweft",
}
_FALLBACK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")
_MOST_PIXELS = 9000  # along a side
_UNDATED: Any = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def model_colour(model: str) -> str:
    return _COLOURS.get(model, "#888888")


@cache
def fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [FONT, *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]


def figure_style(font_size: float = 9) -> AbstractContextManager:
    return matplotlib.rc_context({**_STYLE, "font.size": font_size, "font.family": fonts()})


@contextmanager
def figure_to(paths: Iterable[Path], size: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure of this size in inches, then save it."""
    with figure_style():
        figure = Figure(figsize=size, layout="constrained")
        yield figure
    save_figure(figure, paths)


def save_figure(figure: Any, paths: Iterable[Path], dpi: int = 150) -> None:
    """To each path, in the form that its suffix names."""
    with warnings.catch_warnings(record=True) as caught, figure_style():
        warnings.filterwarnings("always", message="Glyph")
        for path in paths:
            form = path.suffix[1:].lower()
            with atomic_path(path) as temporary:
                bounded = min(dpi, _MOST_PIXELS / figure.get_size_inches().max())
                figure.savefig(temporary, format=form, dpi=bounded, metadata=_UNDATED.get(form))
    # Matplotlib warns once for every missing character; one line says as much.
    missing = "no installed font has all of the figure's characters; SVG, the HTML report and GraphML do show them"
    for message in sorted({missing if "Glyph" in str(item.message) else str(item.message) for item in caught}):
        log.warning("%s", message)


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
