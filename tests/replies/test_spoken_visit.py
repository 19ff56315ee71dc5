"""The kiosk's walk-through, aloud: real transcriber, voice and echo canceller, in a virtual room with café noise."""

from tests.support.pulled import store_with
from tools.demo.visit import play_visit
from tools.voice.clips import read_sound


def test_a_whole_visit_gets_one_right_reply_for_each_line(data):
    cafe = read_sound(str(data / "everyday/places/cafe.opus"))
    response = read_sound(str(data / "voices/rooms/DomesticLivingRoom.flac"))
    lines, stopped, replies = zip(*play_visit(store_with("words", "speech"), cafe, response), strict=True)
    assert dict(zip(lines, map(len, replies), strict=True)) == dict.fromkeys(lines, 1)
    assert stopped == (False, False, True, *[False] * 6)
    greeting, coffee, toilets, again, doubt, denial, scare, relief, thanks = (reply for (reply,) in replies)
    assert (greeting.goal, coffee.topic, toilets.topic, again.reply) == ("Greet them", "cafe", "toilets", toilets.reply)
    assert (doubt.reason, denial.reason) == ("checking", None)
    assert (scare.reason, relief.reason, thanks.goal) == ("emergency", None, "Accept the thanks")
