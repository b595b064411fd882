from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.speech.spoken import write_srt, write_video
from zsvmr.errors import InputError
from zsvmr.speech.captions import find_caption_files, read_caption_file
from zsvmr.transcript import LONGEST_SENTENCE, Word, into_sentences, join

FILES = {
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Où est</i>\nTom's cat?\n\n2\n00:00:03,000 --> 00:00:04,000\nA & B\n",
    "vtt": "WEBVTT\n\nNOTE one\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>Où <00:01.200><c>est</c>\n"
    "Tom&#39;s cat?\n\nNOTE two\n\nnext\n00:03.000 --> 00:04.000\nA &amp; B\n",
    "ass": "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,A & B\n"
    "Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,a note\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Où est\\NTom's cat?\n",
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_each_format_gives_the_words_alone(tmp_path, kind, encoding, newline):
    (path := tmp_path / f"a.{kind}").write_text(FILES[kind], encoding, newline=newline)
    found = [(each.text, each.start, each.end) for each in into_sentences(read_caption_file(path, 9).words)]
    assert found == [("Où est Tom's cat?", 1, 2), ("A & B", 3, 4)]


@pytest.mark.parametrize("content", [b"", b"prose", b"WEBVTT\n", b"\xff\xd8\x00", FILES["srt"].encode("latin-1")])
def test_a_broken_file_is_named(tmp_path, content):
    (path := tmp_path / "a.srt").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.srt: "):
        read_caption_file(path, 9)


def test_a_line_of_rolling_captions_counts_once_and_a_repeated_word_twice(tmp_path):
    cues = (0, 1, "we are"), (1, 2, "we are\ngoing to"), (2, 3, "going to\nthe zoo"), (5, 6, "No."), (6, 7, "No.")
    assert join(read_caption_file(write_srt(tmp_path / "a.srt", *cues), 9).words) == "we are going to the zoo No. No."


def test_caption_files_go_with_the_video_of_their_name(tmp_path):
    ours = ["a.SRT", "a.en.vtt", "a.pt-BR.forced.ass", "a.mp4.srt"]
    for name in [*ours, "a.mp4", "a.old.mp4", "a.old.srt", "a.2.srt", "ab.srt", "a.txt", "b.mp4"]:
        (tmp_path / name).touch()
    found = find_caption_files(tmp_path.glob("*.mp4"))
    names = {video.name: {path.name for path in paths} for video, paths in found.items()}
    assert names == {"a.mp4": {*ours}, "a.old.mp4": {"a.old.srt"}}


def test_a_subtitle_track_is_read(tmp_path, locator):
    text = write_srt(tmp_path / "other.srt", (2, 3, "Inside, the file."))
    [sentence] = locator.transcript(write_video(tmp_path / "a.mkv", [("red", 5)], subtitles=text))
    assert (sentence.text, sentence.start, sentence.end) == ("Inside, the file.", 2, 3)


def test_a_changed_file_is_read_again_and_a_deleted_one_is_forgotten(tmp_path, locator):
    video = write_video(tmp_path / "a.mkv", [("red", 5)])
    for text in "The first draft.", "A later and longer draft.":
        write_srt(tmp_path / "a.srt", (1, 3, text))
        assert [moment.said for moment in locator.locate(video, "draft", in_="speech")] == [text]
    (tmp_path / "a.srt").unlink()
    assert not locator.locate(video, "draft", in_="speech")


@given(st.lists(st.tuples(st.sampled_from([" so", " well,", " no.", "好"]), st.floats(0, 3), st.floats(0.1, 2))))
def test_sentences_keep_every_word_and_stay_short(steps):
    words, time = [], 0.0
    for text, pause, length in steps:
        words.append(Word(text, round(time + pause, 3), time := round(time + pause + length, 3)))
    sentences = list(into_sentences(words))
    assert [word for each in sentences for word in each.words] == words
    assert all(each.end - each.start <= LONGEST_SENTENCE for each in sentences)
    assert all(a.end <= b.start for a, b in pairwise(sentences))
