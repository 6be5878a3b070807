import os
import subprocess
import sys

import pytest

from tests.invented import reviews

FIT = """
import sys
from topicweft.cli import main
try:
    main()
finally:
    print(*sorted(name for name in ("sklearn", "scipy.stats", "scipy.optimize") if name in sys.modules))
"""


@pytest.mark.parametrize("family", ["phrases", "structure"])
def test_a_first_fit_compiles_each_kernel_once_and_says_so_once(family, tmp_path):
    reviews().save(tmp_path / "text.jsonl")
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}

    def fit(name):
        command = [sys.executable, "-c", FIT, "fit", family, "text.jsonl", "--threads", "2", "-o", name]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)

    first, second = fit("first"), fit("second")
    assert (first.stderr.count("compiling"), second.stderr.count("compiling")) == (1, 0)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert second.stdout.split() == []  # each of those libraries takes as long to import as the fit takes
    # A second file would mean that a kernel was compiled for two sets of types.
    assert len(list(tmp_path.glob("kernels/**/*._infer-*.nbc"))) == 1
    assert not list(tmp_path.glob("kernels/**/*.2.nbc"))
