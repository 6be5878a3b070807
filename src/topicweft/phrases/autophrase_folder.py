"""Find AutoPhrase. Rule files import this, so it imports nothing heavy."""

import hashlib
import os
import platform
import sys
from pathlib import Path

from topicweft.errors import SettingsError, TopicweftError
from topicweft.settings.phrases import MiningSettings

TRAIN, SEGMENT = "bin/segphrase_train", "bin/segphrase_segment"
STOP_WORDS, ALL_TITLES, GOOD_TITLES = (f"data/EN/{name}.txt" for name in ("stopwords", "wiki_all", "wiki_quality"))
NEEDED = TRAIN, SEGMENT, STOP_WORDS, ALL_TITLES, GOOD_TITLES
UNPACKED = Path(sys.prefix, "share", "autophrase")


class AutoPhraseError(TopicweftError):
    """AutoPhrase is missing, or failed."""


def find_autophrase(folder: str | None = None) -> Path:
    """The user's folder, or else the one that we unpacked."""
    if named := folder or os.environ.get("TOPICWEFT_AUTOPHRASE"):
        if missing := _missing(Path(named).expanduser()):
            raise SettingsError(f"{named} is not a built AutoPhrase folder: it has no {missing}")
        return Path(named).expanduser().resolve()
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise AutoPhraseError("the AutoPhrase package runs on Linux x86-64 only")
    if _missing(UNPACKED):
        raise AutoPhraseError("AutoPhrase is not installed; `python -m topicweft.phrases.unpacking` fetches it")
    return UNPACKED


def _missing(folder: Path) -> str | None:
    return next((name for name in NEEDED if not (folder / name).is_file()), None)


def program_hashes(folder: Path) -> dict[str, str]:
    """Builds differ slightly in what they find."""
    return {Path(name).name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in (TRAIN, SEGMENT)}


def program_identity(mining: MiningSettings) -> str:
    """A string that changes when these settings would come to run another build of AutoPhrase, or none."""
    if mining.miner == "builtin":
        return "none"
    try:
        return " ".join(program_hashes(find_autophrase(mining.autophrase_folder)).values())
    except TopicweftError:  # the job itself says why
        return "none"
