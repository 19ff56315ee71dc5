import numpy as np
import pytest

from edge_emotion import SettingsError
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.evaluation.degradation.kinds import KINDS, parse_degradation
from edge_emotion.evaluation.degradation.media import DegradedFile
from edge_emotion.evaluation.degradation.sound import reverberant
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.runtime.bundle import Bundle


@pytest.fixture(scope="module")
def bundle():
    return Bundle()


@pytest.fixture
def packets(media, bundle):
    def read(name, asked=None, seed=0, cropped=False):
        path = str(media / "clips" / name)
        strengths = asked and parse_degradation([asked])
        with DegradedFile(path, True, True, strengths, seed, bundle, cropped) if asked else MediaFile(path) as file:
            return [each.grey() if file.has_video else each.samples[:, 0] for each in file]

    return read


def test_kinds_have_defaults_other_names_and_groups():
    assert parse_degradation(["Darkness=10%,noise=-5dB", "low-resolution"]) == {"noise": -5, "dark": 0.1, "lowres": 32}
    assert list(parse_degradation(["voice"])) == ["noise", "reverb"]
    assert list(parse_degradation(["all"])) == [name for name in KINDS if name not in ("place", "talker")]
    for wrong in ("fog", "dark=2", "noise=nan", "all=3"):
        with pytest.raises(SettingsError, match="--degrade"):
            parse_degradation([wrong])


def test_noise_is_as_loud_as_asked_and_follows_the_seed(packets):
    clean = np.concatenate(packets("talk.wav")) / 2**15
    first, again, other = (np.concatenate(packets("talk.wav", "noise=10", seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    # The clip's pauses count here, and not in the speech's level.
    assert 7 < 10 * np.log10(np.mean(clean**2) / np.mean((first - clean) ** 2)) <= 10


def test_a_room_dies_away_in_the_time_asked():
    levels = np.square(reverberant(np.eye(1, 16_000)[0], 0.5, np.random.default_rng(0))[1:8001]).reshape(10, -1).sum(1)
    assert 10 * np.log10(levels[0] / levels[5]) == pytest.approx(30, abs=2)


def test_low_resolution_is_measured_on_the_face(packets, bundle):
    (small,), (crop,) = packets("smile0.png", "lowres"), packets("smile0.png", "lowres", cropped=True)
    (face,) = FaceReader(bundle, 1).look(small, 0)
    assert face.box[3] * len(small) == pytest.approx(32, abs=4)
    assert len(crop) == 32


def test_a_cover_lies_on_the_face(packets, bundle):
    (clean,), (covered,) = packets("smile0.png"), packets("smile0.png", "occlusion=0.25")
    (face,) = FaceReader(bundle, 1).look(clean, 0)
    changed = np.argwhere(clean != covered)[:, ::-1] / clean.shape[::-1]
    assert np.prod(np.ptp(changed, axis=0)) == pytest.approx(0.25 * face.box[2] * face.box[3], rel=0.1)
    assert np.all(np.abs(changed - face.box[:2] - np.divide(face.box[2:], 2)) < np.divide(face.box[2:], 2) + 0.01)


def test_the_dark_is_dim_and_blur_is_soft(packets):
    (clean,), (dark,), (soft,) = (packets("smile0.png", kind) for kind in (None, "dark=0.25", "blur"))
    assert dark.mean() == pytest.approx(clean.mean() / 4, rel=0.02)
    assert np.abs(np.diff(soft.astype(int))).max() < np.abs(np.diff(clean.astype(int))).max() / 3


def test_frames_are_lost_from_video_only_and_each_kind_keeps_to_its_channel(packets):
    assert 0 < len(packets("smile.mp4", "lost-frames")) < len(packets("smile.mp4"))
    assert np.array_equal(packets("smile0.png", "lost-frames=1,voice"), packets("smile0.png"))
    assert np.array_equal(np.concatenate(packets("talk.wav", "face")), np.concatenate(packets("talk.wav")))
