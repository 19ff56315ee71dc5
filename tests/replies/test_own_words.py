import pytest

from edge_emotion.replies.own_words import OwnWords

ALARM = "This sounds like an emergency, and I can't call for help. Please call your local emergency number now."
QUESTION = "Are you going to the city, or to the airport?"


def left_of(heard, reply, start=1.0):
    own = OwnWords()
    own.add(reply, 0.0)
    return own.remove_from(heard, start, start + 2)


@pytest.mark.parametrize(
    ("reply", "heard", "left"),
    [
        ("You're welcome.", "You're welcome.", ""),
        ("Past the ticket gates, on your left.", "Pass the tickets gate on your left.", ""),
        (ALARM, "This sounds like.", ""),
        (ALARM, "and I can call for help.", ""),
        (ALARM, "Call your local emergency number now. Help!", "Help!"),
        (QUESTION, "Are you going to the city or the airport?", ""),
    ],
)
def test_an_echo_is_taken_out_even_when_it_is_misheard_or_cut(reply, heard, left):
    assert left_of(heard, reply) == left


@pytest.mark.parametrize(
    ("reply", "heard"),
    [
        (QUESTION, "I'm going to the city."),
        (QUESTION, "To the airport."),
        ("Do you need the lift?", "Yes, I need the lift."),
        ("Is this an emergency?", "This is an emergency!"),
        ("Trains to the city leave from platform one.", "Do trains to the city leave from platform one?"),
        (ALARM, "Help!"),
    ],
)
def test_an_answer_in_the_words_of_the_reply_is_kept(reply, heard):
    assert left_of(heard, reply) == heard


@pytest.mark.parametrize(
    ("reply", "heard"),
    [
        ("Glad to help.", "Blood to health."),
        ("Glad to help.", "but let to help."),
        ("Has there been someone to help?", "as there been someone to help."),
        ("How are you managing at the moment?", "How are you, man? Take the moment."),
    ],
)
def test_a_badly_misheard_reply_is_an_echo_if_it_begins_too_soon_to_be_an_answer(reply, heard):
    assert (left_of(heard, reply, start=0.3), left_of(heard, reply, start=3)) == ("", heard)


@pytest.mark.parametrize(
    ("reply", "heard", "left"),
    [
        ("Hello.", "Help!", "Help!"),
        ("Glad to help.", "I need help.", "I need help."),
        ("Glad to help.", "Glad to help. Fire!", "Fire!"),
        ("Glad to help.", "And where is the lift?", "And where is the lift?"),
    ],
)
def test_someone_who_talks_on_as_the_reply_begins_is_heard(reply, heard, left):
    assert left_of(heard, reply, start=0.3) == left


def test_a_short_phrase_is_the_visitors_own_once_its_echo_would_have_passed():
    assert (left_of("Hello.", "Hello.", start=5), left_of(ALARM, ALARM, start=25)) == ("Hello.", "")
