import json
import pickle
import shutil

import numpy as np
import open_clip
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import save_file
from skimage import data

from zsvmr.encoders import open_encoder
from zsvmr.encoders.capture import load_stock
from zsvmr.encoders.devices import pick_precision
from zsvmr.encoders.runners import Batched
from zsvmr.errors import ModelError

PHOTOS = [np.asarray(Image.fromarray(load()).resize((224, 224))) for load in (data.chelsea, data.coffee, data.rocket)]
TEXTS = ["a cat", "A cup of coffee, on a saucer!", "a rocket on its launch pad"]
TINY = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 8},
    "text_cfg": {"context_length": 12, "width": 32, "heads": 2, "layers": 1},
}


def cosines(ours, theirs):
    return (np.asarray(ours) * np.asarray(theirs)).sum(axis=1)


def stock_vectors(folder, frames, texts):
    model = load_stock(folder)
    settings = open_clip.get_model_preprocess_cfg(model)
    pixels = (torch.tensor(np.stack(frames)) / 255 - torch.tensor(settings["mean"])) / torch.tensor(settings["std"])
    tokens = open_clip.get_tokenizer(f"local-dir:{folder}")(texts)
    return model.encode_image(pixels.permute(0, 3, 1, 2), normalize=True), model.encode_text(tokens, normalize=True)


@pytest.fixture(scope="module")
def stock(real_encoder):
    return stock_vectors(real_encoder.towers.files().folder, PHOTOS, TEXTS)


@pytest.fixture(scope="module")
def stock_tokenizer(real_encoder):
    return open_clip.get_tokenizer(f"local-dir:{real_encoder.towers.files().folder}")


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A small CLIP of another family than the default's, in a local folder."""
    monkeypatch.setenv("ZSVMR_MODELS", str(tmp_path / "models"))
    torch.manual_seed(0)
    (folder := tmp_path / "tiny").mkdir()
    save_file(open_clip.CLIP(**TINY).state_dict(), folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY}))
    return folder


def test_the_prepared_towers_agree_with_open_clip(real_encoder, stock):
    frames, texts = real_encoder.encode_frames(PHOTOS), real_encoder.encode_texts(TEXTS)
    assert cosines(frames, stock[0]).min() > 0.99
    assert cosines(texts, stock[1]).min() > 0.99999
    assert (frames @ texts.T).argmax(axis=0).tolist() == [0, 1, 2]


def test_bf16_agrees_with_fp32(stock):
    assert cosines(open_encoder(device="cpu", precision="bf16").encode_frames(PHOTOS[:1]), stock[0][:1]).min() > 0.999


@pytest.mark.skipif(not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="needs a GPU")
def test_the_gpu_agrees_with_the_cpu(real_encoder, stock):
    assert real_encoder.precision == "fp16"
    assert cosines(real_encoder.encode_frames(PHOTOS * 100)[-3:], stock[0]).min() > 0.999


def test_on_a_cpu_a_frame_does_not_depend_on_its_batch():
    encoder = open_encoder(device="cpu")
    assert encoder.encode_frames(PHOTOS)[1].tolist() == encoder.encode_frames(PHOTOS[1:2])[0].tolist()


@given(
    st.lists(
        st.text(max_size=12) | st.sampled_from(["Café_au-lait", "<eos>", "&amp;", "猫が跳ぶ", "unbelievably"]),
        max_size=4,
    )
)
def test_the_vocabulary_excerpt_tokenizes_like_the_whole(real_encoder, stock_tokenizer, words):
    [row] = real_encoder.towers.tokenizer().split([" ".join(words)])
    assert row + [0] * (400 - len(row)) == stock_tokenizer([" ".join(words)], context_length=400)[0].tolist()


def test_words_past_the_context_count_and_are_reported(real_encoder, caplog):
    lead = "and so " * 40
    cat, rocket = real_encoder.encode_texts([lead + "a tabby cat", lead + "a rocket on its launch pad"])
    frames = real_encoder.encode_frames(PHOTOS)
    assert frames[0] @ (cat - rocket) > 0 > frames[2] @ (cat - rocket)
    assert "64 tokens" in caplog.text


def test_token_vectors_are_one_row_a_token(real_encoder):
    rows = real_encoder.token_vectors("red dog")
    assert rows.shape == (2, 768)
    assert rows[0].tolist() == real_encoder.token_vectors("red cat")[0].tolist()


def test_a_local_model_of_another_family(tiny, tmp_path):
    frames = [photo[:32, :32] for photo in PHOTOS]
    encoder = pickle.loads(pickle.dumps(open_encoder(str(tiny), device="cpu", precision="fp32")))
    images, texts = stock_vectors(tiny, frames, TEXTS)
    assert (encoder.fit.width, encoder.fit.crop) == (32, True)
    assert cosines(encoder.encode_frames(frames), images).min() > 0.9999
    assert cosines(encoder.encode_texts(TEXTS), texts).min() > 0.9999
    assert encoder.encode_texts(["x" * 300 + " word" * 30]).shape == (1, 16)

    next((tmp_path / "models").glob("*/text-*/*/steps.json")).write_text("{")
    assert cosines(open_encoder(str(tiny)).encode_texts(TEXTS), texts).min() > 0.9999


def test_identity_follows_the_weights_and_not_the_folder(tiny, tmp_path):
    before = open_encoder(str(tiny)).identity
    assert open_encoder(str(shutil.copytree(tiny, tmp_path / "copy"))).identity == before
    save_file(open_clip.CLIP(**TINY).state_dict(), tiny / "open_clip_model.safetensors")
    assert open_encoder(str(tiny)).identity != before


def test_missing_or_wrong_weights_never_give_a_random_model(tiny):
    save_file({"other": torch.zeros(1)}, tiny / "open_clip_model.safetensors")
    with pytest.raises(ModelError, match="cannot be loaded"):
        open_encoder(str(tiny)).encode_texts(["a cat"])
    (tiny / "open_clip_model.safetensors").unlink()
    with pytest.raises(ModelError, match="no weights"):
        open_encoder(str(tiny)).encode_texts(["a cat"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "nonsense"}, "unknown model 'nonsense'"),
        ({"model": "ViT-B-32"}, "ViT-B-32:TAG, with one of openai"),
        ({"model": "./missing"}, "no such folder"),
        ({"device": "tpu"}, "unknown device"),
        ({"device": "cuda:99"}, "not available"),
        ({"precision": "fp8"}, "unknown precision"),
    ],
)
def test_bad_choices_are_named(options, message):
    with pytest.raises(ModelError, match=message):
        open_encoder(**options).encode_texts(["a cat"])


@pytest.mark.parametrize(
    ("avx2", "amx", "expected"), [(False, False, "fp32"), (True, False, "int8"), (True, True, "bf16")]
)
def test_precision_follows_the_processor(monkeypatch, avx2, amx, expected):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr("zsvmr.encoders.int8.works", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_avx2_supported", lambda: avx2)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: amx)
    assert pick_precision("auto", torch.device("cpu")) == expected
    assert pick_precision("auto", torch.device("cuda")) == "fp16"


def test_running_out_of_memory_shrinks_the_batch():
    def tower(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return batch

    runner = Batched(tower, torch.device("cpu"), 16)
    assert runner(list(np.eye(10))).tolist() == np.eye(10).tolist()
    assert runner.batch == 2
