import pytest

from benchmarks import runner
from topicweft.errors import TopicweftError
from topicweft.runtime.files import write_json


def test_a_measurement_is_repeated_only_when_its_source_or_its_input_changes(tmp_path, monkeypatch):
    ran, data = [], tmp_path / "data"

    def run(folder, function, arguments, kernels):
        ran.append(folder.name.partition("-")[0])
        write_json(folder / "result.json", {})

    def measure_both():
        for name, modules in (("ours", ["errors"]), ("peer", [])):
            runner.Runner(tmp_path).measure(name, "scores.score", {"encoded": data}, ours=modules)

    monkeypatch.setattr(runner, "_run", run)
    data.write_text("one")
    measure_both()
    measure_both()
    monkeypatch.setattr(runner, "source_hash", lambda module: "tuned")
    measure_both()
    data.write_text("two")
    measure_both()
    assert ran == ["ours", "peer", "ours", "ours", "peer"]


def test_a_failed_measurement_names_its_cause_and_is_not_kept(tmp_path):
    with pytest.raises(TopicweftError, match="No module named"):
        runner.Runner(tmp_path).measure("broken", "absent.function", {})
    with pytest.raises(runner.NotMeasuredError):
        runner.Runner(tmp_path, may_measure=False).measure("broken", "absent.function", {})
