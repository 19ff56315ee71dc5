"""The gate and the voice model, through the pipeline."""

import csv
from collections import Counter

import numpy as np
import pytest

import edge_emotion
from edge_emotion.api.analysis import Analyzer
from edge_emotion.perception.voice.features import UTTERANCE_FRAMES, looped
from edge_emotion.perception.voice.reader import VoiceReader
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.runtime.bundle import Bundle, Model
from edge_emotion.settings import Settings
from tests.support.results import of_type


@pytest.mark.parametrize("frames", [24, 100, UTTERANCE_FRAMES, 288])
def test_an_utterance_of_any_length_fills_the_input_with_its_own_last_frames(frames):
    filled = looped(np.arange(frames))
    assert len(filled) == UTTERANCE_FRAMES
    assert set(filled) == set(range(max(frames - UTTERANCE_FRAMES, 0), frames))


def model_runs(samples, monkeypatch):
    """How often each model runs on this sound, at five turns a second."""
    runs = Counter()
    run = Model.__call__

    def counted(model, inputs):
        runs["voice" if inputs.shape[-1] == UTTERANCE_FRAMES else "gate"] += 1
        return run(model, inputs)

    monkeypatch.setattr(Model, "__call__", counted)
    reader = VoiceReader(Bundle())
    sound = SoundTimeline()
    for start in range(0, len(samples), 3200):
        sound.write(samples[start : start + 3200, None], 16_000, start / 16_000)
        reader.listen(*sound.window(sound.end))
    return runs


def test_the_voice_model_runs_less_often_than_the_gate(speech, monkeypatch):
    runs = model_runs(speech, monkeypatch)
    assert 2 <= runs["voice"] <= runs["gate"] / 2


def test_beeps_never_reach_the_voice_model(monkeypatch):
    time = np.arange(64_000) / 16_000
    runs = model_runs((0.2 * np.sin(2 * np.pi * 880 * time) * (time % 0.5 < 0.2)).astype(np.float32), monkeypatch)
    assert (runs["gate"] > 10, runs["voice"]) == (True, 0)


def rows_of(manifest, split):
    with manifest.open() as lines:
        return [
            {**row, "path": manifest.parent / row["path"]} for row in csv.DictReader(lines) if row["split"] == split
        ]


def test_music_is_nobody(data):
    for row in rows_of(data / "speech/music.csv", "train"):
        with edge_emotion.stream(input=row["path"], duration=20) as events:
            assert of_type(events, "enter") == [], row["path"]


def test_a_laugh_is_found_in_amusement_and_not_in_plain_talk(data):
    analyzer = Analyzer(Settings())

    def laughs(rows):
        return np.mean([any(each.name == "laugh" for each in analyzer.analyze(row["path"]).sounds) for row in rows])

    assert laughs([row for row in rows_of(data / "speech/bursts.csv", "valid") if row["kind"] == "amusement"]) > 0.6
    assert laughs(rows_of(data / "speech/plain.csv", "valid")[::3]) < 0.03
