"""`Recognizer(respond=True)`, whose host speaks the replies."""

import pytest

from edge_emotion import Recognizer, SettingsError
from tests.support.results import of_type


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
