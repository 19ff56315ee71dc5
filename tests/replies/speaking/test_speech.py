import wave
from dataclasses import replace

import av
import numpy as np
import pytest
import soxr

from edge_emotion import InputError, reply, synthesize
from edge_emotion.perception.words.transcriber import Transcriber
from edge_emotion.replies.speaking import avatar, media
from edge_emotion.replies.speaking.speech import SAMPLE_RATE
from tests.support.pulled import store_with
from tests.support.results import run
from tools.scoring.replies import mouth_and_loudness, words_back

TEXT = "Thank you for telling me about your day, and take all the time you need."


def test_a_gentle_reply_is_slower_and_softer_than_a_bright_one_and_whisper_gets_it_back(voice):
    gentle, bright = (np.concatenate(list(voice.synthesize(TEXT, tone))) for tone in ("gentle", "bright"))
    assert len(gentle) > 1.05 * len(bright)
    assert np.abs(gentle).max() < 0.8 * np.abs(bright).max()
    heard = Transcriber(store_with("words")).transcribe(soxr.resample(gentle, SAMPLE_RATE, 16_000))
    right, words = words_back(TEXT, heard)
    assert right >= 0.8 * words


def test_python_gets_a_replys_sound_and_the_quick_transcriber_hears_it_once(speech_store):
    answer = reply("Thank you")
    samples, rate = synthesize(replace(answer, reply="Two tickets, please."), store=speech_store)
    assert (samples.dtype, samples.ndim) == (np.float32, 1)
    heard = Transcriber(store_with("words"), quick=True).transcribe(soxr.resample(samples, rate, 16_000))
    assert heard.lower().count("ticket") == 1
    for wrong in ("Hello", replace(answer, reply=None)):
        with pytest.raises(InputError):
            synthesize(wrong, store=speech_store)


def test_the_command_writes_the_speech_and_a_face_whose_mouth_follows_it(tmp_path, speech_store):
    audio, video = tmp_path / "a b.wav", tmp_path / "a:b.mp4"
    done = run("reply", "I got the job!", "--audio", audio, "--video", video, "--store", speech_store)
    assert (done.returncode, set(tmp_path.iterdir())) == (0, {audio, video})
    with wave.open(str(audio)) as sound, av.open(str(video)) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac"]
        assert file.duration / 1e6 == pytest.approx(sound.getnframes() / sound.getframerate(), abs=0.1)
    mouth, loudness = mouth_and_loudness(video)
    assert np.corrcoef(mouth, loudness)[0, 1] > 0.7
    assert mouth[0] == 0


def test_the_corners_of_the_mouth_go_up_for_good_news_and_down_for_bad():
    def lift(tone):
        *_, picture = avatar.frames(np.zeros(SAMPLE_RATE // 2, np.float32), SAMPLE_RATE, tone)
        rows, columns = np.nonzero((picture[265:330] == avatar.GLOW).all(axis=2))
        return -np.polyfit(columns, rows, 2)[0]

    assert lift("bright") > lift("calm") > 0 > lift("gentle")


def test_a_video_has_its_index_first_so_that_it_plays_as_it_loads():
    video = media.mp4_file(np.zeros(SAMPLE_RATE // 2, np.float32), "calm")
    assert video.index(b"moov") < video.index(b"mdat")
