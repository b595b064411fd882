import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from tests.fakes import ColourEncoder
from zsvmr.errors import ModelError
from zsvmr.language.query import Query
from zsvmr.methods.base import Question
from zsvmr.methods.man import tensorfile
from zsvmr.methods.man.checkpoint import KIND
from zsvmr.moments import Span, Timeline
from zsvmr.training import load_man

FORMAT_1 = Path(__file__).with_name("format-1.safetensors")
"""Trained on colour videos by the first release. Never write it again: it stands for the files that users keep."""


def test_a_checkpoint_of_the_first_format_still_gives_its_answers():
    encoder = ColourEncoder()
    frames = [np.full((2, 2, 3), colour) for colour in [(220, 30, 30), (30, 220, 30), (30, 30, 220), (220, 220, 30)]]
    timeline = Timeline(np.array([1.0, 3, 5, 7]), encoder.encode_frames(frames), Span(0, 8))
    answer = load_man(FORMAT_1, encoder)(Question(Query.whole("a blue wall"), encoder.encode_texts), timeline)
    assert answer.candidates[0].span == Span(4, 6)
    assert [each.score for each in answer.candidates[:3]] == pytest.approx([0.99996, 0.02605, 0.0116], rel=0.01)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    metadata, arrays = tensorfile.read_tensors(FORMAT_1, KIND)
    with monkeypatch.context() as patch:
        patch.setattr(tensorfile, "FORMAT_VERSION", tensorfile.FORMAT_VERSION + 1)
        tensorfile.write_tensors(tmp_path / "new", KIND, metadata, arrays)
    with pytest.raises(ModelError, match=r"new: has format .* upgrade zsvmr"):
        load_man(tmp_path / "new", ColourEncoder())


@given(st.integers(0, FORMAT_1.stat().st_size - 1), st.booleans())
def test_damage_anywhere_is_refused(tmp_path_factory, place, cut):
    content = bytearray(FORMAT_1.read_bytes())
    content[place] ^= 0x04
    path = tmp_path_factory.mktemp("damaged") / "man"
    path.write_bytes(content[:place] if cut else content)
    with pytest.raises(ModelError, match=r"man: "):
        load_man(path, ColourEncoder())


def test_other_files_are_refused(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps({"weights": [1, 2]}))
    save_file({"weight": np.zeros(2)}, tmp_path / "model")
    for name, cause in {"pickle": "not a MAN", "model": "not a MAN", "absent": "no such file", "": "a folder"}.items():
        with pytest.raises(ModelError, match=cause):
            load_man(tmp_path / name, ColourEncoder())


def test_another_model_is_refused():
    other = ColourEncoder()
    other.name = other.identity = "shapes"
    with pytest.raises(ModelError, match="trained on the features of colours, not of shapes"):
        load_man(FORMAT_1, other)


def test_another_token_table_is_refused():
    other = ColourEncoder()
    other.token_vectors = lambda text: -ColourEncoder().token_vectors(text)
    with pytest.raises(ModelError, match="other word vectors than those in the token table of colours"):
        load_man(FORMAT_1, other)


def test_the_word_file_may_move_beside_the_checkpoint_but_not_change(train, folder, tmp_path):
    train(folder, tmp_path / "man")
    encoder = ColourEncoder()
    encoder.identity = "generated"
    moved = Path(shutil.move(folder / "words.txt", tmp_path))
    moved.write_text("\r\n".join(reversed(moved.read_text().splitlines())))
    assert load_man(tmp_path / "man", encoder).words("jumps").any()
    moved.write_text(moved.read_text().replace("-", ""))
    with pytest.raises(ModelError, match=r"other word vectors than those in .*words\.txt"):
        load_man(tmp_path / "man", encoder)
    moved.unlink()
    with pytest.raises(ModelError, match=r"words\.txt, are missing; put that file beside it"):
        load_man(tmp_path / "man", encoder)
