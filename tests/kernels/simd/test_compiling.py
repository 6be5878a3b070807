import os
import re
import subprocess
import sys

from topicweft.runtime.sources import PACKAGE

FIT = """
import sys
from tests.invented import reviews, small_model
small_model("phrasectm", n_topics=21, max_iter=3).fit(reviews()).save(sys.argv[1])
"""


def test_kernels_give_the_same_bits_just_compiled_and_from_the_cache(tmp_path, pytestconfig):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    for name in ("first", "second"):
        command = [sys.executable, "-c", FIT, tmp_path / name]
        subprocess.run(command, env=environment, cwd=pytestconfig.rootpath, check=True)
    assert list(tmp_path.glob("kernels/**/*.nbc"))
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_only_simd_touches_numba_and_llvmlite():
    use = re.compile(r"^\s*(from|import) (numba|llvmlite)\b|\b_nrt\b|\bfastmath\b", re.MULTILINE)
    folders = {path.parent for path in PACKAGE.rglob("*.py") if use.search(path.read_text(encoding="utf-8"))}
    assert folders == {PACKAGE / "kernels" / "simd"}
