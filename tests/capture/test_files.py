"""A file as people save it gives the same result as a clean one; a broken one gives a clear error."""

import os
import struct

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from edge_emotion import InputError, analyze, stream
from edge_emotion.capture.files.folders import media_files
from edge_emotion.capture.files.media_file import MediaFile
from tests.support.media import write_sound, write_video
from tests.support.results import of_type, people


def assert_same(summary, clean, within=0.05):
    assert clean.label is not None
    assert (summary.label, summary.faces, summary.warning) == (clean.label, clean.faces, None)
    assert summary.scores == pytest.approx(clean.scores, abs=within)


@pytest.fixture
def portrait(smile):
    return Image.fromarray(smile[..., ::-1])


@pytest.fixture
def clean_picture(portrait, tmp_path):
    portrait.save(tmp_path / "clean.png")
    return analyze(tmp_path / "clean.png")


@pytest.mark.parametrize(
    ("mode", "ending"),
    [
        ("L", "png"),
        ("RGBA", "png"),
        ("LA", "png"),
        ("P", "gif"),
        ("CMYK", "jpg"),
        ("RGB", "webp"),
        ("RGB", "bmp"),
        ("RGB", "tiff"),
    ],
)
def test_any_kind_of_picture(portrait, clean_picture, tmp_path, mode, ending):
    portrait.convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / f"saved.{ending}")
    assert_same(analyze(tmp_path / f"saved.{ending}"), clean_picture)


def test_a_picture_of_16_bits(smile, clean_picture, tmp_path):
    cv2.imwrite(str(tmp_path / "deep.png"), smile.astype(np.uint16) * 257)
    assert_same(analyze(tmp_path / "deep.png"), clean_picture)


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(portrait, tmp_path, orientation, ending):
    exif, path = Image.Exif(), tmp_path / f"turned.{ending}"
    exif[0x0112] = orientation
    portrait.crop((150, 100, 400, 450)).save(path, exif=exif)
    with MediaFile(path) as file, Image.open(path) as saved:
        (frame,) = file
        assert np.abs(frame.colour()[..., ::-1] - np.array(ImageOps.exif_transpose(saved), float)).mean() < 3


def test_a_face_under_transparent_pixels_is_not_seen(portrait, tmp_path):
    portrait.putalpha(0)
    portrait.save(tmp_path / "clear.png")
    assert analyze(tmp_path / "clear.png").reason == "no_face"


@pytest.mark.parametrize(
    "name",
    ["a b ü 😀.png", "concat:x.png", "100%d.png", "-dash.png", "no_ending", "wrong.wav", os.fsdecode(b"\xff\n.png")],
)
def test_any_file_name(clean_picture, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    os.rename("clean.png", name)
    assert_same(analyze(name), clean_picture, within=0)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_phone_video_is_turned_upright(smile, tmp_path, rotation):
    stored = np.rot90(smile, -rotation // 90)
    with (
        stream(input=write_video(tmp_path / "clean.mp4", [smile] * 5)) as clean,
        stream(input=write_video(tmp_path / "phone.mp4", [stored] * 5, rotation=rotation)) as phone,
    ):
        assert people(phone)[-1].box == pytest.approx(people(clean)[-1].box, abs=0.01)


def test_webm_with_a_variable_frame_rate_keeps_its_times(neutral, smile, tmp_path):
    times = [0, 0.03, 0.5, 0.55, 1.9, *np.arange(2, 4, 0.07)]
    path = write_video(tmp_path / "uneven.webm", [smile if time >= 2 else neutral for time in times], times, "libvpx")
    with stream(input=path) as opened:
        events = list(opened)
    (change,) = of_type(events, "change")
    assert (change.label, len(of_type(events, "enter"))) == ("happy", 1)
    assert 2 < change.time <= 3


def test_joined_recordings_of_two_sizes_play_through(smile, tmp_path):
    parts = [write_video(tmp_path / f"{step}.ts", [smile[::step, ::step]] * 20) for step in (1, 2)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    with stream(input=tmp_path / "joined.ts") as opened:
        events = list(opened)
    assert of_type(events, "reading")[-1].time == pytest.approx(3.9, abs=0.15)
    assert {(person.id, person.label) for person in people(events)} == {("p1", "happy")}


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels"),
    [
        ("24bit.wav", "pcm_s24le", 96_000, [1]),
        ("float.wav", "pcm_f32le", 44_100, [1]),
        ("quiet.wav", "pcm_f32le", 16_000, [0.03]),
        ("left.wav", "pcm_s16le", 48_000, [1, 0]),
        ("right.flac", "flac", 22_050, [0, 1]),
        ("opposed.wav", "pcm_s16le", 16_000, [1, -1]),
        ("memo.m4a", "aac", 44_100, [1, 1]),
        ("browser.webm", "libopus", 48_000, [1]),
        ("song.mp3", "libmp3lame", 44_100, [1, 1]),
    ],
)
def test_any_kind_of_sound(speech, tmp_path, name, codec, rate, channels):
    saved = write_sound(tmp_path / name, speech[:, None] * channels, codec, rate)
    assert_same(analyze(saved), analyze(write_sound(tmp_path / "clean.wav", speech)))


def test_nan_samples_are_silence_and_a_warning(speech, tmp_path):
    path = write_sound(tmp_path / "nan.wav", speech, "pcm_f32le")
    path.write_bytes(path.read_bytes()[:-400] + np.full(100, np.nan, np.float32).tobytes())
    summary = analyze(path)
    assert summary.voice is not None
    assert "NaN" in summary.warning


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"some notes\n" * 500, "not a video|holds no")])
def test_a_file_with_no_media_is_refused(tmp_path, content, cause):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        analyze(tmp_path / "a.mp4")


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        analyze(tmp_path / "pipe")


def test_a_playlist_opens_nothing_else(speech, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sound(tmp_path / "other.wav", speech)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError):
        analyze("list.wav")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.jpg", "a.png", "a.wav", "a.flac"])
def test_a_cut_off_file_never_passes_as_whole(demo_frames, portrait, speech, tmp_path, name):
    path = tmp_path / name
    if path.suffix in (".jpg", ".png"):
        portrait.save(path)
    elif path.suffix in (".wav", ".flac"):
        write_sound(path, speech, "flac" if path.suffix == ".flac" else "pcm_s16le")
    else:
        write_video(path, demo_frames[:40])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    try:
        said = analyze(path).warning
    except InputError as error:
        said = str(error)
    assert "cut off" in said


@pytest.mark.parametrize("seed", range(12))
def test_random_damage_gives_a_summary_or_an_input_error(demo_frames, speech, tmp_path, seed):
    if seed % 2:
        path = write_video(tmp_path / "a.mkv", [frame[::4, ::4] for frame in demo_frames[:10]])
    else:
        path = write_sound(tmp_path / "a.m4a", speech[:16_000], "aac")
    content, random = np.fromfile(path, np.uint8), np.random.default_rng(seed)
    content[random.integers(len(content), size=30)] = random.integers(256, size=30)
    content.tofile(path)
    try:
        assert analyze(path).type == "summary"
    except InputError as error:
        assert "a.m" in str(error) or "limit" in str(error)


def test_a_picture_past_the_limit_is_refused(tmp_path):
    Image.new("1", (15_000, 15_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="210 megapixels"):
        analyze(tmp_path / "huge.png")


def test_a_sample_rate_past_the_limit_is_refused(speech, tmp_path):
    content = bytearray(write_sound(tmp_path / "a.wav", speech).read_bytes())
    content[24:32] = struct.pack("<II", 10, 20)
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(InputError, match="8000 to 384000 Hz"):
        analyze(tmp_path / "a.wav")


def test_a_tag_in_an_old_code_page_changes_nothing(speech, tmp_path):
    clean = write_sound(tmp_path / "clean.wav", speech)
    assert b"Lavf" in clean.read_bytes()
    (tagged := tmp_path / "tagged.wav").write_bytes(clean.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert analyze(tagged).scores == analyze(clean).scores


@pytest.mark.parametrize("name", ["face.gif", "face.heic", "moving.gif", "moving.webp"])
def test_cropped_applies_to_every_kind_of_picture(portrait, tmp_path, name):
    crop = portrait.crop((230, 280, 330, 380))  # Too little of the face for the detector.
    crop.save(tmp_path / "crop.png")
    if name.endswith("heic"):
        pillow_heif.encode("RGB", crop.size, crop.tobytes(), tmp_path / name, quality=95)
    else:
        more = [ImageOps.autocontrast(crop)] if name.startswith("moving") else []
        crop.save(tmp_path / name, save_all=True, append_images=more, quality=95)
    assert analyze(tmp_path / name).reason == "no_face"
    expected = analyze(tmp_path / "crop.png", cropped=True).face.scores
    assert analyze(tmp_path / name, cropped=True).face.scores == pytest.approx(expected, abs=0.15)


def test_a_linked_subfolder_is_searched_once_and_a_loop_is_not_followed(tmp_path):
    for name in ("study/day1/a.wav", "other disk/b.wav", "private/c.wav"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    links = {"day2": "../other disk", "current": "day1", "day1/back": "..", "up": ".."}
    for name, target in links.items():
        (tmp_path / "study" / name).symlink_to(target)
    assert list(media_files(f"{tmp_path}/study")) == [f"{tmp_path}/study/day1/a.wav", f"{tmp_path}/study/day2/b.wav"]


@pytest.mark.parametrize("cropped", [False, True])
def test_a_jpeg_that_lacks_its_end_gets_its_label_and_a_warning(portrait, tmp_path, cropped):
    (portrait.crop((200, 150, 440, 390)) if cropped else portrait).save(path := tmp_path / "a.jpg")
    whole = analyze(path, cropped=cropped)
    path.write_bytes(path.read_bytes()[: int(0.95 * path.stat().st_size)])
    cut = analyze(path, cropped=cropped)
    assert cut.scores == pytest.approx(whole.scores, abs=0.1)
    assert "cut off" in cut.warning
