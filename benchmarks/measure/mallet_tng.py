"""MALLET's TopicalNGrams, through the small program beside this file."""

import json
import os
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.tokens import split
from topicweft.runtime.files import write_text


def sweep(
    folder: Path,
    encoded: str,
    documents: int | None,
    topics: int,
    priors: dict[str, float],
    sweeps: int,
    mallet: str,
    versions: list[str],
) -> dict[str, Any]:
    """The seconds of each sweep. `versions` only makes this run again when MALLET or Java changes."""
    data, home = split(encoded, documents)[0], Path(mallet)
    marked = np.char.add(np.where(data.joined, "+", ""), data.words.astype(str))
    write_text(folder / "tokens.txt", "".join(" ".join(marked[a:b]) + "\n" for a, b in pairwise(data.word_starts)))
    classes = os.pathsep.join(str(home / "dist" / name) for name in ("mallet.jar", "mallet-deps.jar"))
    numbers = [topics, sweeps, *(priors[name] for name in ("alpha_sum", "beta", "delta", "gamma_free", "gamma_bound"))]
    program = [str(Path(__file__).with_suffix(".java")), str(folder / "tokens.txt"), *map(str, numbers)]
    command = [str(home / "bin/java"), "-Xmx4g", "-XX:+UseSerialGC", "-classpath", classes, *program]
    result = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    if (result["tokens"], result["joined"]) != (len(data.words), data.joined.sum()):
        raise RuntimeError("MALLET read other tokens or bigrams than ours")
    return result
