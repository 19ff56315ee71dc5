"""Read the emotion that people express, from face, voice and words, live and on the device.

Importing this loads no inference runtime and opens no device.
"""

from importlib import import_module

from edge_emotion.privacy.telemetry import switch_off_telemetry

# Each name is loaded when it is first used, and not even `typing` is imported here: the command passes
# through this file before it can catch Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from edge_emotion.api.analysis import analyze, analyze_frames, analyze_utterances
    from edge_emotion.api.conversation import Conversation, reply, synthesize
    from edge_emotion.api.recognizer import Recognizer
    from edge_emotion.api.streaming import Stream, stream
    from edge_emotion.api.text import read_text
    from edge_emotion.errors import DeviceError, EdgeEmotionError, InputError, ModelError, PrivacyError, SettingsError
    from edge_emotion.events import (
        LABELS,
        Aggregate,
        Attention,
        Change,
        Channel,
        Cue,
        Engagement,
        Enter,
        Event,
        Gesture,
        Head,
        Leave,
        Mood,
        Participant,
        Person,
        Reading,
        Reply,
        Sound,
        Status,
        Summary,
        TextReading,
        TimedSound,
        Transcript,
        Utterance,
        Visit,
    )
    from edge_emotion.privacy.lock import lock_down
    from edge_emotion.replies.writing.writer import Turn

__version__ = "0.3.0"
__all__ = [
    "LABELS",
    "Aggregate",
    "Attention",
    "Change",
    "Channel",
    "Conversation",
    "Cue",
    "DeviceError",
    "EdgeEmotionError",
    "Engagement",
    "Enter",
    "Event",
    "Gesture",
    "Head",
    "InputError",
    "Leave",
    "ModelError",
    "Mood",
    "Participant",
    "Person",
    "PrivacyError",
    "Reading",
    "Recognizer",
    "Reply",
    "SettingsError",
    "Sound",
    "Status",
    "Stream",
    "Summary",
    "TextReading",
    "TimedSound",
    "Transcript",
    "Turn",
    "Utterance",
    "Visit",
    "analyze",
    "analyze_frames",
    "analyze_utterances",
    "lock_down",
    "read_text",
    "reply",
    "stream",
    "synthesize",
]
_LOADED_ON_USE = {
    "analyze": "api.analysis",
    "analyze_frames": "api.analysis",
    "analyze_utterances": "api.analysis",
    "Conversation": "api.conversation",
    "reply": "api.conversation",
    "synthesize": "api.conversation",
    "Turn": "replies.writing.writer",
    "lock_down": "privacy.lock",
    "read_text": "api.text",
    "Recognizer": "api.recognizer",
    "Stream": "api.streaming",
    "stream": "api.streaming",
}
"""The module of each public name that is not in `events` or `errors`."""

# Here, because the host program may import a runtime of its own next.
switch_off_telemetry()


def __getattr__(name: str) -> "Any":
    if name in ("errors", "events"):
        return import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _LOADED_ON_USE.get(name, "errors" if name.endswith("Error") else "events")
    globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
