import io
import json
import zipfile

import numpy as np
import pytest

from tests.invented import reviews, small_model
from topicweft import load_model
from topicweft.errors import ModelFileError


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "good.model"
    small_model("strtm").fit(reviews()).save(path)
    return path


def altered(saved, tmp_path, changes, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "altered", "w", compression) as new:
        for name, content in {**{name: old.read(name) for name in old.namelist()}, **changes}.items():
            new.writestr(name, content)
    return tmp_path / "altered"


def header_with(saved, **changes):
    with zipfile.ZipFile(saved) as archive:
        return {"model.json": json.dumps({**json.loads(archive.read("model.json")), **changes})}


def npy(array):
    np.save(buffer := io.BytesIO(), array, allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize("kept", [0, 0.1, 0.5, 0.99])
def test_a_cut_off_file(saved, tmp_path, kept):
    content = saved.read_bytes()
    (tmp_path / "cut").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ModelFileError, match="cut off"):
        load_model(tmp_path / "cut")


def test_a_newer_format(saved, tmp_path):
    with pytest.raises(ModelFileError, match=r"version 99.*upgrade"):
        load_model(altered(saved, tmp_path, header_with(saved, format_version=99)))


def test_a_method_name_is_never_imported(saved, tmp_path):
    with pytest.raises(ModelFileError, match="unknown method"):
        load_model(altered(saved, tmp_path, header_with(saved, method="os.path")))


def test_a_pickle_is_not_opened(saved, tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(ModelFileError, match="not numeric"):
        load_model(altered(saved, tmp_path, {"start_.npy": npy(np.array([MakesAFile()]))}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("array", "message"), [(np.ones(7), "wrong shape"), (np.full(3, np.nan), "NaN")])
def test_a_damaged_array_never_reaches_a_kernel(saved, tmp_path, array, message):
    with pytest.raises(ModelFileError, match=message):
        load_model(altered(saved, tmp_path, {"start_.npy": npy(array)}))


def test_an_archive_that_expands_hugely(saved, tmp_path):
    with pytest.raises(ModelFileError, match="would expand"):
        load_model(altered(saved, tmp_path, {"zeros.npy": bytes(40 << 20)}, zipfile.ZIP_DEFLATED))


def test_a_file_that_was_packed_again_still_loads(saved, tmp_path):
    assert load_model(altered(saved, tmp_path, {}, zipfile.ZIP_DEFLATED)).n_topics_ == 3


@pytest.mark.parametrize(("change", "message"), [({"rules_version_": 99}, "newer"), ({"boilerplate_": [7]}, "damaged")])
def test_unknown_rules_for_text_are_refused(saved, tmp_path, change, message):
    fitted = json.loads(header_with(saved)["model.json"])["fitted"]
    with pytest.raises(ModelFileError, match=message):
        load_model(altered(saved, tmp_path, header_with(saved, fitted=fitted | change)))
