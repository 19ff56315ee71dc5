import cv2
import numpy as np
import pytest

from edge_emotion import LABELS, InputError, SettingsError, analyze, analyze_frames, analyze_utterances
from edge_emotion.evidence import UNITS
from tests.support.media import write_sound, write_video
from tests.support.pulled import words_store  # noqa: F401


@pytest.mark.parametrize(("rate", "frames"), [(25, range(25)), (30, range(30)), (60, range(0, 60, 2))])
def test_the_accurate_profile_gives_a_row_for_every_frame_up_to_thirty_a_second(tmp_path, smile, rate, frames):
    small = cv2.resize(smile, (320, 240))
    clip = write_video(tmp_path / "a.mp4", [small] * rate, list(np.arange(rate) / rate))
    rows = list(analyze_frames(clip, profile="accurate"))
    assert [row["frame"] for row in rows] == list(frames)
    assert [row["time"] for row in rows] == pytest.approx([frame / rate for frame in frames], abs=0.001)
    assert all(isinstance(row[name], float) for row in rows for name in (*UNITS, *LABELS, "yaw", "x"))


def test_someone_who_comes_later_has_rows_from_their_first_frame_under_their_own_id(tmp_path, neutral, smile):
    neutral = neutral[:, 160:480]
    smile = smile[:, 160:480]
    alone = np.hstack([neutral, np.full_like(smile, 128)])
    clip = write_video(tmp_path / "a.mp4", [alone] * 5 + [np.hstack([neutral, smile])] * 6)
    rows = list(analyze_frames(clip, profile="accurate"))
    assert [(row["frame"], row["label"]) for row in rows if row["id"] == "p2"] == [(n, "happy") for n in range(5, 11)]
    assert all((row["x"] > 0.5) == (row["id"] == "p2") for row in rows)
    assert min(row["AU12"] for row in rows if row["id"] == "p2") > max(row["AU12"] for row in rows if row["id"] == "p1")


def test_a_face_too_small_for_a_label_still_has_every_unit(smile):
    (row,) = analyze_frames(cv2.resize(smile[180:400, 220:420], (16, 16)), cropped=True)
    assert (row["label"], row["face_quality"] < 0.3) == (None, True)
    assert all(isinstance(row[unit], float) for unit in UNITS)


def test_a_pictures_summary_lists_every_face_even_past_eight(neutral, smile):
    tiles = [cv2.resize(picture[100:460, 160:480], (160, 180)) for picture in (neutral, smile)]
    summary = analyze(np.vstack([np.hstack([tile] * 5) for tile in tiles]))
    assert summary.faces == len(summary.people) == 10
    assert all(person.label == ("happy" if person.box[1] > 0.5 else "neutral") for person in summary.people)


def test_an_array_is_read_as_its_file_is(tmp_path, smile, speech):
    cv2.imwrite(str(tmp_path / "a.png"), smile)
    assert analyze(smile).people == analyze(tmp_path / "a.png").people
    assert analyze(smile).people[0].scores == analyze(smile).scores
    heard = analyze(speech, sample_rate=16_000)
    assert (heard.path, heard.people) == ("<array>", None)
    assert heard.scores == pytest.approx(analyze(write_sound(tmp_path / "a.wav", speech)).scores, abs=0.02)


@pytest.mark.parametrize(
    ("source", "rate", "advice"),
    [
        (np.zeros(100), None, "sample_rate"),
        (np.zeros((9, 9, 3)), None, "uint8"),
        (np.zeros(100), 5, "hertz"),
        ("a.wav", 16_000, "leave it out"),
    ],
)
def test_an_array_that_cannot_be_read_gets_advice(source, rate, advice):
    with pytest.raises(InputError, match=advice):
        analyze(source, sample_rate=rate)


@pytest.mark.parametrize("rows", [analyze_frames, analyze_utterances])
def test_there_are_no_rows_in_aggregate_mode(rows, smile):
    with pytest.raises(SettingsError, match="aggregate"):
        rows(smile, privacy="aggregate")


def test_each_utterance_has_a_row_without_any_words_even_if_the_sound_ends_in_it(speech):
    sound = np.concatenate([speech, np.zeros(32_000, speech.dtype), speech[:48_000]])
    first, second = analyze_utterances(sound, sample_rate=16_000)
    assert (first["start"], first["end"], second["start"], second["end"]) == pytest.approx((0.8, 4.9, 7.8, 10), abs=0.3)
    assert first["id"] == "p1"
    assert first["voice_label"] == first["label"] is not None
    assert "text" not in first


@pytest.mark.slow
def test_what_was_said_is_in_the_rows_only_with_transcripts(speech, words_store):  # noqa: F811
    settings = {"sample_rate": 16_000, "words": True, "store": words_store}
    (silent,) = analyze_utterances(speech, **settings)
    (quoted,) = analyze_utterances(speech, transcripts=True, **settings)
    assert len(quoted.pop("text").split()) > 3
    assert silent == quoted
    assert silent["words_label"] is not None
