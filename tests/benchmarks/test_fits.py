import pytest

from benchmarks.measure.ours import compile_kernels
from tests.invented import reviews


@pytest.mark.parametrize("method", ["word-ctm", "lda", "phraselda", "tng", "strtm"])
def test_each_measured_model_accepts_the_settings_of_a_brief_fit(method, tmp_path, caplog):
    reviews().save(tmp_path / "text.jsonl")
    compile_kernels(tmp_path, method, str(tmp_path / "text.jsonl"))
    assert f"{method} did not converge in 2 passes" in caplog.text
