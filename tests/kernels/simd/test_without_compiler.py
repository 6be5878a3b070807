"""NUMBA_DISABLE_JIT=1 runs the kernels as Python, with NumPy in place of each piece of LLVM code."""

import json
import os
import subprocess
import sys

import pytest

from tests.invented import reviews, small_model

# Between them, these use the chain, the correlated E-step and a Gibbs sampler.
METHODS = ["strtm-plus", "strtm", "phrasectm-plus", "lda"]


def scores():
    return [small_model(method, max_iter=2).fit(reviews(12)).score(reviews(3)) for method in METHODS]


def test_models_fit_without_the_compiler_and_agree_with_it(pytestconfig, tmp_path):
    code = "from tests.kernels.simd.test_without_compiler import scores; print([*map(float, scores())])"
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    done = subprocess.run(command, env=environment, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == pytest.approx(scores(), rel=1e-3)
    assert not list(tmp_path.iterdir())
