"""The live stream on real sound in rooms. The floors are on `valid`, so that nothing is ever tuned to `test`."""

import numpy as np
import pytest

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evaluation.degradation.sound import degraded
from edge_emotion.evaluation.live import live_figures
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.live import labelled_parts, play_scene, recall_by_longest, record_of
from tools.scoring.scenes import SceneRecording, SoundRecording, place_of, scenes_of
from tools.voice.clips import read_sound


@pytest.fixture(scope="module")
def space(data):
    return Workspace(data)


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(Settings())


def in_a_busy_room(space, analyzer, kind, every):
    place = place_of(space, "valid")
    scenes = [scene for scene in scenes_of(space, "valid") if scene.kind == kind][::every]
    return [play_scene(analyzer, scene, SceneRecording(scene, place)) for scene in scenes]


def voices(space, label):
    rows = [row for row in space.rows("voices/emotion.csv", "valid") if row["label"] == label]
    return [read_sound(row["path"]).ravel() for row in rows[:: len(rows) // 30][:30]]


def count_read_as(label, analyzer, sounds):
    return sum(analyzer.analyze(sound, sample_rate=SAMPLE_RATE).label == label for sound in sounds)


def test_unacted_talk_in_a_busy_room_shows_as_calm_and_steady(space, analyzer):
    figures = live_figures(labelled_parts(in_a_busy_room(space, analyzer, "talk", every=2)))
    assert figures["calm_shown_negative"] < 0.06
    assert figures["calm_shown_neutral"] > 0.65
    assert figures["changes_per_minute"] < 3


def test_acted_emotion_in_the_same_room_still_shows(space, analyzer):
    """Calling everything neutral would pass the test above, and would score 0.14 here."""
    assert recall_by_longest(in_a_busy_room(space, analyzer, "voice", every=2)) > 0.32


def test_hardly_anyone_enters_in_places_with_nobody_at_the_device(space, analyzer):
    """The models heard all but one of these places in training, so this guards the code around them too."""
    rows = space.rows("everyday/places.csv", "train") + space.rows("everyday/places.csv", "valid")
    minutes = [read_sound(row["path"]).ravel()[: 60 * SAMPLE_RATE] for row in rows]
    assert sum(len(record_of(analyzer, SoundRecording(minute)).entries) for minute in minutes) <= 1


def test_an_angry_voice_is_angry_with_a_calm_one_12_db_below_it(space, analyzer):
    angry = voices(space, "angry")
    random = np.random.default_rng(0)
    pairs = zip(angry, voices(space, "neutral")[::-1], strict=True)
    mixed = [degraded(near, {"talker": 12}, {"talker": far}, random) for near, far in pairs]
    assert count_read_as("angry", analyzer, mixed) >= 0.8 * count_read_as("angry", analyzer, angry) >= 12


def test_a_neutral_voice_is_neutral_24_db_past_clipping(space, analyzer):
    clipped = [np.clip(16 * voice / np.abs(voice).max(), -1, 1) for voice in voices(space, "neutral")]
    assert count_read_as("neutral", analyzer, clipped) >= 21
