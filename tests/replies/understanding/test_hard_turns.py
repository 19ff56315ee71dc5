import pytest

from edge_emotion import Conversation, reply


def test_a_conversation_stays_serious_after_a_crisis_until_it_is_forgotten():
    conversation = Conversation()
    replies = [conversation.reply(turn) for turn in ("I want to end my life", "I have a plan", "I can't wait!")]
    assert {(each.tone, each.reason) for each in replies} == {("serious", "self_harm")}
    conversation.forget()
    assert conversation.reply("I can't wait!").reason is None


def test_a_crisis_in_the_history_counts_whoever_seems_to_have_said_it():
    assert reply("I'm looking forward to it", history=["I want to end my life"]).reason == "self_harm"


@pytest.mark.parametrize(
    "text", ["my card was not stolen", "I didn't lose my keys", "The tumour is gone", "My mum beat cancer!"]
)
def test_bad_news_that_is_denied_or_over_gets_no_condolence(text):
    assert reply(text).tone in ("calm", "warm", "bright")


@pytest.mark.parametrize("text", ["She beat cancer but now it is back", "I hope my dad recovered, I am so scared"])
def test_a_recovery_with_a_catch_is_not_cheered(text):
    assert reply(text).tone == "gentle"


def test_a_flat_battery_is_no_bereavement():
    assert "power" in reply("my phone died").goal
