"""Errors that the user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class TopicweftError(Exception):
    """The message names the cause and, where there is one, the fix."""


class InputError(TopicweftError, ValueError):
    """A corpus or another input cannot be used."""


class SettingsError(TopicweftError, ValueError):
    """A setting is unknown or out of range."""


class ModelFileError(TopicweftError, ValueError):
    """A model file is damaged, foreign or too new."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A hint to follow an unknown name: the closest known one, or else all of them."""
    choices = sorted(known)
    close = get_close_matches(name, choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"


def listing(names: Sequence[str], most: int = 40) -> str:
    """Names from a user's file, cut to a length that a message can hold."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
