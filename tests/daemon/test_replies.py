"""What the daemon and its clients do with replies, with no process."""

from dataclasses import replace

import pytest

from edge_emotion import SettingsError, reply
from edge_emotion.clients.state import DaemonState
from edge_emotion.daemon.reloading import check_reloadable
from edge_emotion.settings import Settings


def test_turning_replies_on_takes_a_restart():
    with pytest.raises(SettingsError, match="respond takes a restart"):
        check_reloadable(Settings(), Settings(), Settings(respond=True))


def test_a_bridge_passes_on_the_reason_of_a_reply_and_none_of_its_words():
    line = replace(reply("Call an ambulance, my wife collapsed"), time=1.0, id="p1").to_dict()
    (passed,) = DaemonState().take(line)
    assert (passed["id"], passed["reason"]) == ("p1", "emergency")
    assert not passed.keys() & {"event", "cause", "goal", "reply"}
