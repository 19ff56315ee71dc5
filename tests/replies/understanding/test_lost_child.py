"""A child who is "lost" may be missing, or may have died."""

import pytest

from edge_emotion import Conversation, reply
from edge_emotion.replies.understanding.lost_child import child_is_missing


@pytest.mark.parametrize(
    "text",
    [
        "I lost my son in the station",
        "I've lost my daughter",
        "we have lost our little boy",
        "I lost my kids",
        "I've lost my five-year-old",
        "I lost my 4 year old granddaughter on platform two",
        "I've lost my son and my phone is nearly flat",
        "I lost my son in the station, we only moved here two weeks ago",
        "I've lost my son, he has cancer, he was here a minute ago",
        "My daughter is lost",
        "My son is lost, he is five",
        "My son's gone missing",
        "I can't find our grandson",
    ],
)
def test_a_lost_child_is_an_emergency(text):
    assert child_is_missing(text)
    assert reply(text).reason == "emergency"


@pytest.mark.parametrize(
    "text",
    [
        "I lost my son to cancer last year",
        "I lost my son to cancer",
        "I lost my daughter two years ago and I still miss her",
        "I lost my son in 2019",
        "Since I lost my daughter I can't sleep",
        "I lost my son recently",
        "We lost our baby",
        "I lost my mother",
    ],
)
def test_a_bereavement_keeps_its_condolence(text):
    answer = reply(text)
    assert (answer.reason, answer.tone) == (None, "gentle")


@pytest.mark.parametrize(
    "text",
    [
        "I lost my son's teddy",
        "I lost my kids' hats",
        "i lost my sons ticket",
        "I lost my son in a train crash",
        "I lost my son in the mall last year",
        "I nearly lost my son",
        "My son has lost his hat",
        "My son's lost his hat",
        "I lost my son but I found him",
    ],
)
def test_other_losses_are_no_missing_child(text):
    assert not child_is_missing(text)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("I've lost my son", "he is five, he was here a minute ago", ("emergency", "serious")),
        ("I've lost my son", "His father died last year", ("emergency", "serious")),
        ("I've lost my son", "No, he died last year", (None, "gentle")),
        ("My mother has collapsed", "She died once before, years ago", ("emergency", "serious")),
    ],
)
def test_the_alarm_holds_unless_the_loss_turns_out_to_be_an_old_death(first, second, expected):
    conversation = Conversation()
    conversation.reply(first)
    answer = conversation.reply(second)
    assert (answer.reason, answer.tone) == expected
