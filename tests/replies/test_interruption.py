from edge_emotion.replies.interruption import MAX_HOLDS, Interruption
from edge_emotion.results import Listening

SIGNS = {".": Listening(), "o": Listening(talked_over=True), "a": Listening(addressed=True)}


def held(script):
    """Each sign is a fifth of a second."""
    interruption = Interruption()
    shown = ""
    for index, sign in enumerate(script):
        interruption.follow(index * 0.21, SIGNS[sign])
        shown += "h" if interruption.holding else "."
    return shown


def test_the_speech_waits_for_the_words_of_whoever_talks_over_it_and_goes_on_if_none_come():
    assert held("..ooaaa.....") == "..hhhhhhh..."


def test_a_din_that_is_never_words_stops_holding_the_reply_back():
    assert held("o...." * (MAX_HOLDS + 1)) == "hhh.." * MAX_HOLDS + "....."
