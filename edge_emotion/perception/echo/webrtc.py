"""Load LiveKit, which carries WebRTC's echo canceller, so that the program can still end cleanly."""

import atexit
import time
from functools import cache
from types import ModuleType

from edge_emotion.settings.environment import require

LAST_MESSAGE_SECONDS = 0.25


@cache
def livekit() -> ModuleType:
    """LiveKit logs one more line as it shuts down, from a thread of its own, and offers no way to wait for that.

    If that thread is in Python when the interpreter ends, the process aborts. Exit handlers run last to first, and
    LiveKit adds its own when it is first used, so this wait comes after it.
    """
    rtc = require("livekit.rtc", "reply")
    atexit.register(time.sleep, LAST_MESSAGE_SECONDS)
    return rtc
