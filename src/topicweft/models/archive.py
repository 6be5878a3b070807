"""The model file: a zip of `model.json` and NumPy arrays. Reading one runs no code."""

import json
import math
import zipfile
import zlib
from typing import IO, Any

import numpy as np

from topicweft.errors import ModelFileError
from topicweft.runtime.files import StrPath, atomic_path

FORMAT_VERSION = 3
MAX_UNPACKED_BYTES = 8 << 30
MAX_HEADER_BYTES = 1 << 30
MAX_EXPANSION = 200  # members are stored plain, so only a file that was packed again expands at all
_HEADER = "model.json"


def write_archive(path: StrPath, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """The same content gives the same bytes: members carry no date."""
    text = json.dumps({"format": "topicweft", "format_version": FORMAT_VERSION, **header}, allow_nan=False)
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: StrPath) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(archive, path)
            header = json.loads(archive.read(_HEADER))
            _check_format(header, path)
            arrays = {}
            for info in archive.infolist():
                if info.filename.endswith(".npy"):
                    with archive.open(info) as member:
                        arrays[info.filename.removesuffix(".npy")] = _read_array(member, info.file_size)
            return header, arrays
    except ModelFileError:
        raise
    except OSError as error:
        raise ModelFileError(f"cannot read the model {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise ModelFileError(f"{path} is not a topicweft model, or is cut off or damaged ({error})") from error


def _check_size(archive: zipfile.ZipFile, path: StrPath) -> None:
    unpacked = sum(info.file_size for info in archive.infolist())
    packed = sum(info.compress_size for info in archive.infolist())
    limit = min(MAX_UNPACKED_BYTES, max(MAX_EXPANSION * packed, 1 << 24))
    if unpacked > limit or archive.getinfo(_HEADER).file_size > MAX_HEADER_BYTES:
        raise ModelFileError(f"{path} would expand from {packed:,} to {unpacked:,} bytes, which is over the limit")


def _check_format(header: Any, path: StrPath) -> None:
    if not isinstance(header, dict) or header.get("format") != "topicweft":
        raise ValueError("its header is another program's")
    version = header["format_version"]
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"its format version is {version!r}")
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"{path} has format version {version}, which is newer than this topicweft reads ({FORMAT_VERSION}); "
            "upgrade topicweft"
        )


def _read_array(member: IO[bytes], n_bytes: int) -> np.ndarray:
    np.lib.format.read_magic(member)
    shape, _, dtype = np.lib.format.read_array_header_1_0(member)
    if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize > n_bytes:
        raise ValueError("an array is not numeric, or is shorter than its header says")
    member.seek(0)
    return np.lib.format.read_array(member, allow_pickle=False)
