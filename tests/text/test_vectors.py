"""Sentence vectors, from a tiny encoder that is made here. Only the test marked `full` downloads one."""

import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from topicweft import Corpus, Document, StrTMPlus, TopicweftError, load_model
from topicweft.text import vectors
from topicweft.text.vectors import load_encoder

KINDS = ["animal", "colour"]
WORDS = ["[UNK]", *(f"{kind[0]}word{number}" for kind in KINDS for number in range(300))]


def write_encoder(folder, seed=0):
    """Words of one kind lie together. Three layers each add 1, so the result shows which was read."""
    pytest.importorskip("onnxruntime", reason="`make` leaves out topicweft[embeddings] where it has no wheels")
    import onnx
    from onnx import TensorProto, helper, numpy_helper
    from tokenizers import Tokenizer, models, pre_tokenizers

    table = np.random.default_rng(seed).normal(size=(len(WORDS), 8)).astype("f4")
    table[1:301, 0], table[301:, 0] = 6, -6
    layers = [f"/encoder/layer.{number}/output/LayerNorm/Add_1_output_0" for number in range(3)]
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["words"])]
    nodes += [
        helper.make_node("Add", [old, "one"], [new]) for old, new in zip(["words", *layers], layers, strict=False)
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info(layers[-1], TensorProto.FLOAT, ["batch", "tokens", 8])],
        [numpy_helper.from_array(table, "table"), numpy_helper.from_array(np.ones(1, "f4"), "one")],
    )
    folder.mkdir()
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), folder / "model.onnx"
    )
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return table


def corpus(n_documents, first_word):
    """Each word is used once, so only an encoder can tell a new sentence's kind."""
    rng, documents = np.random.default_rng(first_word), []
    for number in range(n_documents):
        kinds = tuple(rng.choice(KINDS, 4).tolist())
        sentences = tuple(f"see {kind[0]}word{first_word + 4 * number + n}" for n, kind in enumerate(kinds))
        documents.append(Document(str(number), sentences, (), kinds))
    return Corpus(documents)


def test_a_vector_is_the_mean_of_the_inner_layer(tmp_path):
    table = write_encoder(tmp_path / "encoder")
    found = load_encoder(tmp_path / "encoder").encode(["aword0 cword0", "", "aword0 cword0"])
    expected = (table[1] + table[301]) / 2 + 2
    np.testing.assert_allclose(found[[0, 2]], [expected / np.linalg.norm(expected)] * 2, rtol=1e-5)
    assert np.isfinite(found).all()


@pytest.mark.parametrize("in_shards", [False, True])
def test_vectors_label_words_that_no_labelled_sentence_has(in_shards, tmp_path):
    write_encoder(tmp_path / "encoder")
    train, test = corpus(40, 0), corpus(30, 160)
    truth, settings = [label for one in test for label in one.sentence_labels], {"boilerplate_documents": None}
    model = StrTMPlus(encoder=tmp_path / "encoder", work_dir=tmp_path / "work" if in_shards else None, **settings)
    model.fit(train, sentence_labels=train[:8]).save(tmp_path / "model")
    assert (model.annotate(test)["topic"] == truth).mean() > 0.9
    assert load_model(tmp_path / "model").annotate(test).equals(model.annotate(test))
    without = StrTMPlus(**settings).fit(train, sentence_labels=train[:8])
    assert (without.annotate(test)["topic"] == truth).mean() < 0.7


def test_a_model_says_what_it_needs_if_its_encoder_is_missing_moved_or_another(tmp_path, monkeypatch):
    write_encoder(tmp_path / "encoder")
    train = corpus(20, 0)
    monkeypatch.chdir(tmp_path)
    StrTMPlus(encoder="encoder").fit(train, sentence_labels=True).save("model")
    shutil.move("encoder", "moved")
    write_encoder(tmp_path / "other", seed=1)
    model = load_model("model")
    assert len(model.topics())  # which needs no encoder
    with pytest.raises(TopicweftError, match=r"encoder is not a folder .* TOPICWEFT_ENCODER"):
        model.annotate(train)
    monkeypatch.setenv("TOPICWEFT_ENCODER", "other")
    with pytest.raises(TopicweftError, match="not the encoder that the model was fitted with"):
        model.annotate(train)
    monkeypatch.setenv("TOPICWEFT_ENCODER", "moved")
    assert len(model.annotate(train)) == 80
    monkeypatch.setattr(vectors, "find_spec", lambda name: None)
    with pytest.raises(TopicweftError, match=r"pip install 'topicweft\[embeddings\]'"):
        model.annotate(train)


def test_a_damaged_encoder_is_named(tmp_path):
    write_encoder(tmp_path / "encoder")
    (tmp_path / "encoder/model.onnx").write_bytes(b"not a network")
    with pytest.raises(TopicweftError, match=r"cannot use .*model\.onnx"):
        load_encoder(tmp_path / "encoder")


def test_a_download_is_pinned_and_checked_and_its_failure_is_explained(tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    asked = []

    def download(repository, name, revision):
        asked.append(revision)
        if len(asked) > 1:
            raise OSError("no network")
        (tmp_path / "file").write_text("something else")
        return tmp_path / "file"

    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace(hf_hub_download=download, __spec__=True))
    vectors._fetch_minilm.cache_clear()
    StrTMPlus().fit(corpus(5, 0), sentence_labels=True)
    assert asked == []
    for message in "wrong checksum", "no network.*offline, give a folder":
        with pytest.raises(TopicweftError, match=message):
            load_encoder("minilm")
    assert [len(revision) for revision in asked] == [40, 40]


@pytest.mark.full
def test_minilm_knows_paraphrases_and_a_vector_does_not_depend_on_its_neighbours():
    pytest.importorskip("onnxruntime")
    sentences = ["No dogs are allowed.", "Pets are not permitted.", "The rent is due monthly."]
    encoder = load_encoder("minilm")
    found = encoder.encode(sentences)
    assert found[0] @ found[1] > found[0] @ found[2] + 0.1
    encoder._known.clear()
    np.testing.assert_array_equal(encoder.encode(["Something long and quite else, " * 9, sentences[0]])[1], found[0])


@pytest.mark.parametrize("seed", ["aword290", "aword290 aword291 aword292 aword293."])
def test_a_name_that_the_text_lacks_or_a_description_is_a_seed(seed, tmp_path):
    write_encoder(tmp_path / "encoder")
    train, test = corpus(40, 0).without_labels(), corpus(30, 160)
    model = StrTMPlus(encoder=tmp_path / "encoder", seed_words={KINDS[0]: [seed]}, boilerplate_documents=None)
    model.fit(train).save(tmp_path / "model")
    found = load_model(tmp_path / "model").annotate(test.without_labels())["topic"] == KINDS[0]
    assert np.mean(found == [label == KINDS[0] for one in test for label in one.sentence_labels]) > 0.9


def test_weights_in_another_file_load_through_the_hubs_links_and_count_in_the_checksum(tmp_path):
    def as_the_hub_caches_it(name, seed):
        write_encoder(tmp_path / f"{name}-whole", seed)
        import onnx

        blobs, snapshot = tmp_path / f"{name}-blobs", tmp_path / name
        shutil.copytree(tmp_path / f"{name}-whole", blobs)
        network = onnx.load(blobs / "model.onnx")
        onnx.save(network, blobs / "model.onnx", save_as_external_data=True, location="model.onnx_data")
        snapshot.mkdir()
        for number, path in enumerate(list(blobs.iterdir())):
            (snapshot / path.name).symlink_to(path.rename(blobs / f"blob{number}"))
        return snapshot

    first, second = as_the_hub_caches_it("first", 0), as_the_hub_caches_it("second", 1)
    assert (first / "model.onnx").read_bytes() == (second / "model.onnx").read_bytes()
    assert load_encoder(first).sha256 != load_encoder(second).sha256
    text = ["aword1 cword2"]
    np.testing.assert_array_equal(load_encoder(first).encode(text), load_encoder(tmp_path / "first-whole").encode(text))
