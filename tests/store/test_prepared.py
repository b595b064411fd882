import pytest

from zsvmr.encoders import prepared


@pytest.fixture
def models(tmp_path, monkeypatch):
    """Forms for three versions of torch, of which 2.10 is installed, and one in an older format."""
    monkeypatch.setenv("ZSVMR_MODELS", str(tmp_path))
    monkeypatch.setattr(prepared, "version", lambda package: "2.10.1+cpu")
    current = ["image-int8-torch2.9", "image-int8-torch2.10", "image-int8-torch2.11", "vocabulary"]
    for form in ["abc-1/vocabulary", *(f"abc-{prepared.FORMAT}/{name}" for name in current)]:
        (tmp_path / form).mkdir(parents=True)
        (tmp_path / form / "prepared").write_bytes(bytes(100_000))
    return lambda: sorted(path.name for path in tmp_path.glob("*/*"))


def test_preparing_a_model_removes_the_outdated_forms(models):
    prepared.load_prepared("abc", "contrast", lambda path: path.read_text(), lambda path: path.write_text("new"))
    assert models() == ["contrast", "image-int8-torch2.10", "image-int8-torch2.11", "vocabulary"]


def test_prune_removes_them_too(models, cli):
    assert "0.2 MB freed" in cli("cache", "prune").stdout
    assert models() == ["image-int8-torch2.10", "image-int8-torch2.11", "vocabulary"]
