"""`Recognizer(respond=True)`, whose host speaks the replies."""

from functools import partial

import numpy as np
import pytest
import soxr

from edge_emotion import InputError, Recognizer, SettingsError, synthesize
from edge_emotion.replies.speaking.speech import SAMPLE_RATE
from tests.support.pulled import store_with
from tests.support.results import of_type
from tools.scoring.virtual_room import VirtualRoom, at_level


def replies_to(recognizer, text, time):
    recognizer.push_text(text, time)
    return of_type(recognizer.poll(), "reply")


@pytest.mark.parametrize("transcripts", [False, True])
def test_pushed_text_gets_one_reply_which_quotes_it_only_with_transcripts(transcripts):
    with Recognizer(respond=True, transcripts=transcripts) as recognizer:
        (answer,) = replies_to(recognizer, "My wallet was stolen", 0)
    assert of_type(recognizer.poll(), "reply") == []
    assert (answer.id, answer.tone, bool(answer.reply)) == ("p1", "gentle", True)
    assert ("wallet" in answer.reply, answer.event is not None) == (transcripts, transcripts)


def test_the_writer_sees_the_face_and_its_failure_is_a_status(smile):
    faces = []

    def writer(turn):
        faces.append(turn.face.label)
        return "Platform two." if len(faces) > 1 else 1 / 0

    with Recognizer(respond=True, writer=writer, writer_seconds=30) as recognizer:
        for tenth in range(15):
            recognizer.push_frame(smile, tenth / 10)
        recognizer.push_text("Which platform for Leeds?", 1.5)
        recognizer.push_text("Which platform for Leeds?", 1.7)
        events = recognizer.poll()
    assert faces == ["happy", "happy"]
    assert [each.writer for each in of_type(events, "reply")] == ["phrases", "site"]
    assert [(each.source, each.state) for each in of_type(events, "status")] == [("writer", "failed"), ("writer", "ok")]


def test_a_crisis_is_forgotten_at_a_wipe_and_after_a_silence():
    with Recognizer(respond=True) as recognizer:

        def reason(text, time):
            return replies_to(recognizer, text, time)[0].reason

        assert [reason("I want to die", 0), reason("Hello", 1)] == ["self_harm", "self_harm"]
        recognizer.wipe()
        assert [reason("Hello", 2), reason("I want to die", 3), reason("Hello", 40)] == [None, "self_harm", None]


def test_aggregate_mode_and_a_writer_without_respond_are_refused():
    with pytest.raises(SettingsError, match="aggregate"):
        Recognizer(respond=True, privacy="aggregate")
    with pytest.raises(SettingsError, match="respond=True"):
        Recognizer(writer=print)


def test_respond_alone_answers_speech_and_never_its_own_reply(voice):
    store = store_with("words", "speech")
    room = VirtualRoom(partial(synthesize, store=store), echo_db=-25, pushes_playback=False, store=store)
    (said,) = voice.synthesize("Thank you very much.", "calm")
    room.add(at_level(soxr.resample(said, SAMPLE_RATE, 16_000), -25), 1)
    room.run(6)
    assert (len(room.of_type("transcript")), len(room.of_type("reply"))) == (2, 1)


def test_speech_that_cannot_be_transcribed_is_named_once_and_text_is_still_answered(tmp_path):
    with Recognizer(respond=True, store=tmp_path) as recognizer:
        for second in range(2):
            recognizer.push_audio(np.zeros(16_000), 16_000, second)
        (status,) = of_type(recognizer.poll(), "status")
        assert (status.source, status.state, "words=False" in status.message) == ("words", "absent", True)
        assert replies_to(recognizer, "Hello", 2)


@pytest.mark.parametrize(
    "arguments", [([0.0], 16_000, 0), (np.zeros(9), 0, 0), (np.zeros(9), 16_000, None), (np.zeros(10**6), 8000, 0)]
)
def test_a_playback_that_cannot_be_used_is_refused(arguments):
    with Recognizer() as recognizer, pytest.raises(InputError):
        recognizer.push_playback(*arguments)
