"""Sentence vectors from a pretrained encoder in ONNX form. It needs the extra `topicweft[embeddings]`."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.errors import SettingsError, TopicweftError
from topicweft.runtime.progress import progress

MINILM = "minilm"
_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_OWN_MODELS = ("model.onnx", "onnx/model.onnx", "*.onnx", "onnx/*.onnx")
_LAYER_OUTPUT = re.compile(r".*/layer\.(\d+)/output/LayerNorm/\w+_output_0")
_MOST_TOKENS = 128
_BATCH = 64  # sentences in one task
_MOST_REMEMBERED = 200_000  # sentences, so that a fit and the `annotate` that follows it encode each once


def has_extra() -> bool:
    return all(find_spec(name) for name in ("huggingface_hub", "onnx", "onnxruntime", "tokenizers"))


class Encoder:
    """The mean of a text's token vectors.

    The last layer knows a text's subject best. A sentence's role shows better two thirds of the way up the network, so
    that layer is read unless `last_layer` is asked for, or the layers cannot be told apart.
    """

    def __init__(self, model: Path, tokenizer: Path, last_layer: bool = False) -> None:
        import onnx
        import onnxruntime
        from tokenizers import Tokenizer

        self._known: dict[str, np.ndarray] = {}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # sums must not depend on threads
        options.log_severity_level = 4
        try:
            network = onnx.load(model, load_external_data=False)
            digests = list(map(_sha256, (model, tokenizer, *_load_weights(network, model.parent))))
            # Model files of format 2 left any file of weights out of their checksum.
            self.sha256, self.format_2_sha256 = (_joined(some) for some in (digests, digests[:2]))
            if not last_layer and (layer := _inner_layer(network)):
                inputs = [value.name for value in network.graph.input]
                network = onnx.utils.Extractor(onnx.shape_inference.infer_shapes(network)).extract_model(
                    inputs, [layer]
                )
            self._session = onnxruntime.InferenceSession(network.SerializeToString(), options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self.size = len(self._encode("."))
        except Exception as error:  # these libraries raise their own kinds, or a bare Exception
            raise SettingsError(f"cannot use {model} as a sentence encoder: {error!s:.300}") from error

    def encode(self, sentences: Sequence[str], map_in_order: Callable[..., Iterable[Any]] = map) -> np.ndarray:
        """(S, size) float32 rows of unit length."""
        found = {text: self._known.get(text) for text in sentences}
        new = [text for text, vector in found.items() if vector is None]
        batches = [new[first : first + _BATCH] for first in range(0, len(new), _BATCH)]
        with progress("encoding sentences", len(new)) as advance:
            for vectors in map_in_order(lambda batch: {text: self._encode(text) for text in batch}, batches):
                found |= vectors
                if len(self._known) < _MOST_REMEMBERED:
                    self._known |= vectors
                advance(len(vectors))
        return np.array([found[text] for text in sentences], dtype=np.float32).reshape(len(sentences), self.size)

    def remember(self, known: Mapping[str, np.ndarray]) -> None:
        """Take the vectors that this encoder gave some sentences in another process, and never compute them again."""
        self._known |= known

    def _encode(self, sentence: str) -> np.ndarray:
        """One at a time: an int8 network scales by the whole batch, so a vector would depend on its neighbours."""
        ids = np.array([self._tokenizer.encode(sentence.encode(errors="replace").decode()).ids or [0]], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {value.name: given[value.name] for value in self._session.get_inputs()})[0]
        vector = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return vector / max(float(np.linalg.norm(vector)), 1e-12)


def load_encoder(name: str | Path, sha256: str | None = None, *, last_layer: bool = False) -> Encoder:
    """`minilm`, or a folder. With `sha256` it must be the one that a model was fitted with, and may have moved."""
    if not has_extra():
        raise SettingsError(f"the encoder {str(name)!r} needs an extra: pip install 'topicweft[embeddings]'")
    if sha256 and (moved := os.environ.get("TOPICWEFT_ENCODER")):
        name = moved
    files = _fetch_minilm() if name == MINILM else _find_files(Path(name).expanduser(), is_saved=bool(sha256))
    encoder = _open(*files, last_layer)
    if sha256 and sha256 not in (encoder.sha256, encoder.format_2_sha256):
        raise SettingsError(f"{name} is not the encoder that the model was fitted with; name that in TOPICWEFT_ENCODER")
    return encoder


@lru_cache(maxsize=2)
def _open(model: Path, tokenizer: Path, last_layer: bool) -> Encoder:
    return Encoder(model, tokenizer, last_layer)


def _load_weights(network: Any, folder: Path) -> list[Path]:
    """Read in the tensors that lie in other files, and name those. ONNX refuses the links of the hub's cache."""
    from onnx import TensorProto, external_data_helper

    files = set()
    for tensor in filter(external_data_helper.uses_external_data, network.graph.initializer):
        place = external_data_helper.ExternalDataInfo(tensor)
        if Path(place.location).is_absolute() or ".." in Path(place.location).parts:
            raise ValueError(f"its weights lie outside its folder, in {place.location}")
        files.add(folder / place.location)
        with (folder / place.location).open("rb") as file:
            file.seek(place.offset or 0)
            tensor.raw_data = file.read(place.length or -1)
        tensor.data_location = TensorProto.DEFAULT
        del tensor.external_data[:]
    return sorted(files)


def _joined(digests: Sequence[str]) -> str:
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _find_files(folder: Path, is_saved: bool) -> tuple[Path, Path]:
    model = next((path for pattern in _OWN_MODELS for path in sorted(folder.glob(pattern))), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        remedy = "if it has moved, name its folder in TOPICWEFT_ENCODER" if is_saved else f"give one, or {MINILM}"
        raise SettingsError(f"the encoder {folder} is not a folder with an ONNX model and tokenizer.json; {remedy}")
    return model.parent.resolve() / model.name, (folder / "tokenizer.json").resolve()


@lru_cache(maxsize=1)
def _fetch_minilm() -> tuple[Path, Path]:
    """At a pinned revision, the hub's client makes no request for a file that it has cached."""
    from huggingface_hub import hf_hub_download

    paths = []
    for name, expected in _FILES.items():
        try:
            paths.append(Path(hf_hub_download(_REPOSITORY, name, revision=_REVISION)))
        except Exception as error:  # the client's, or its transport's
            raise TopicweftError(
                f"cannot fetch the encoder {_REPOSITORY} from huggingface.co ({error!s:.200}); "
                f"offline, give a folder that holds its {' and '.join(_FILES)}"
            ) from error
        if _sha256(paths[-1]) != expected:
            raise TopicweftError(f"{paths[-1].resolve()} has the wrong checksum; delete it, and it is fetched again")
    return paths[0], paths[1]


def _inner_layer(network: Any) -> str | None:
    """The output of the layer that is two thirds of the way up, in a network exported from BERT's family."""
    matches = (_LAYER_OUTPUT.fullmatch(name) for node in network.graph.node for name in node.output)
    last_of_each = {int(match[1]): match[0] for match in matches if match}
    return last_of_each.get(round(len(last_of_each) * 2 / 3) - 1)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
