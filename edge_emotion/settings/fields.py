"""One description of every setting. A TOML file, flags and keywords all fill it."""

import math
import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

BACKENDS = ("auto", "onnxruntime", "openvino", "litert", "tensorrt", "cuda")
ROTATIONS = ("0", "90", "180", "270")
GPU_BACKENDS = ("tensorrt", "cuda")
NAME_PATTERN = r"[A-Za-z0-9_-]{1,64}"
SITE_PATTERN = r"\w(?:[\w '&,()-]{0,38}[\w)])?"
"""A device's name and its site become levels of an MQTT topic, and parts of a folder's name."""
PROFILES: dict[str, dict[str, float]] = {
    "eco": {"detect_hz": 1.5, "follow_hz": 10.0, "expression_hz": 5.0, "voice_hz": 2.5},
    "balanced": {},
    "accurate": {"detect_hz": 10.0, "follow_hz": 30.0, "expression_hz": 30.0, "voice_hz": 10.0},
}


def is_pipeline(camera: object) -> bool:
    """Whether this camera is read through GStreamer. A URL may have a ! in its password."""
    return bool(re.match(r"(argus|libcamera)(:|$)|\s*(gst-launch-1\.0|\w+)(\s.*)?!", str(camera), re.DOTALL))


class UnsetLimit(float):
    """The default of a limit. Unlike the same number set by someone, it may yield, as to what the log remembers."""


def _setting(default: Any, kind: str | tuple[str, ...], text: str, low: float = 0, high: float = math.inf) -> Any:
    """`kind` is device, path, name, text, switch, number, count, rotation, aspect or regions, or a choice of words."""
    return field(default=default, metadata={"kind": kind, "help": text, "low": low, "high": high})


@dataclass(frozen=True)
class Settings:
    """Each comment below is a heading of docs/settings.md, which `python -m tools.manual` writes from this class."""

    # Sources
    camera: int | str | bool = _setting(
        True,
        "device",
        "Camera index, name, device path, URL, GStreamer pipeline, argus or libcamera. By default, camera 0.",
    )
    mic: int | str | bool = _setting(True, "device", "Microphone index or part of its name. By default, the system's.")
    rotate: int = _setting(0, "rotation", "Turn the picture clockwise by this many degrees, before anything else.")
    aspect: float | None = _setting(
        None, "aspect", "The turned picture's true shape, such as 16:9, if it arrives squeezed or stretched.", 0.2, 5
    )
    sound_delay: float | None = _setting(
        None, "number", "Seconds by which the sound lags the picture. By default, measured as people talk.", -0.4, 0.4
    )
    input: str | None = _setting(None, "path", "Read this recording in place of the devices.")
    demo: bool = _setting(False, "switch", "Read the built-in synthetic sample in place of the devices.")
    realtime: bool | None = _setting(None, "switch", "Play a recording at its own pace, not as fast as it goes.")
    loop: bool = _setting(False, "switch", "Repeat a recording without end.")
    duration: float | None = _setting(None, "number", "Stop after this many seconds of source time.", 0.01)

    # Models and output
    format: str | None = _setting(
        None, ("pretty", "jsonl"), "What to print. By default, pretty on a terminal, or else jsonl."
    )
    backend: str = _setting("auto", BACKENDS, "The inference runtime. auto takes the fastest that is installed.")
    threads: int = _setting(1, "count", "Threads for each model.", 1, 64)
    models: str | None = _setting(None, "path", "A folder with a model bundle, in place of the shipped one.")
    adaptation: str | None = _setting(None, "path", "A file that `adapt` made, which fits the models to one site.")
    store: str | None = _setting(None, "path", "The folder of pulled models. By default, the user's and the system's.")

    words: bool = _setting(False, "switch", "Transcribe speech and read the words too. Needs `models pull`.")
    transcriber: str = _setting(
        "tiny", ("tiny", "base", "small"), "The size of Whisper. Pull a larger one as words-base or words-small."
    )
    transcripts: bool = _setting(False, "switch", "Put what was said in events. Without it, that stays in memory.")
    explain: bool = _setting(False, "switch", "Give the measured cues, and a sentence that explains each result.")

    # Privacy
    privacy: str = _setting(
        "local",
        ("local", "aggregate", "open"),
        "local blocks the network and files. aggregate also gives only totals. open has no lock-down."
        " By default, local.",
    )
    strict: bool = _setting(False, "switch", "Refuse to start if the kernel cannot enforce the whole lock-down.")
    allow_network: bool = _setting(
        False, "switch", "Leave the network open, for a network camera. The rest stays locked."
    )
    mask: tuple[tuple[float, float, float, float], ...] = _setting(
        (), "regions", "Blank this part of the picture before detection, as fractions of it. May be repeated."
    )
    bucket_seconds: float = _setting(900.0, "number", "The length of an aggregate's time bucket.", 1, 604_800)
    min_visitors: int = _setting(5, "count", "The fewest visitors for which a bucket comes out.", 2, 10_000)

    # People and labels
    max_people: int = _setting(8, "count", "The most people to follow at once.", 1, 8)
    people: int | None = _setting(
        None, "count", "How many people take part. Each keeps the id of their seat. By default, any number.", 1, 8
    )
    speaker_channels: bool = _setting(False, "switch", "Take each channel of the sound as one person's microphone.")
    min_confidence: float = _setting(0.35, "number", "The lowest score that gets a label.", 0, 1)
    voice_baseline: bool = _setting(True, "switch", "Learn how ordinary talk sounds here, and read voices against it.")
    window_seconds: float = _setting(
        1.0, "number", "How far back a face counts. A voice's memory grows with it. Longer is steadier.", 0.2, 30
    )
    hold_seconds: float = _setting(0.3, "number", "How long a new label must lead before it is shown.", 0, 30)
    leave_seconds: float = _setting(
        UnsetLimit(2),
        "number",
        "How long someone may be out of sight and keep their id. By default, 2, or 3.8 for a face hidden in place.",
        0.3,
        30,
    )
    zone: tuple[tuple[float, float, float, float], ...] = _setting(
        (),
        "regions",
        "Count a visit only while the face is in this part of the picture, as fractions. May be repeated.",
    )
    min_face_size: float = _setting(
        0.0, "number", "Count a visit only while the face is at least this share of the picture's height.", 0, 1
    )
    near_face_size: float = _setting(
        0.15, "number", "A person can be engaged once their face is this share of the picture's height.", 0, 1
    )

    facing_degrees: float = _setting(
        25.0, "number", "How far a head may turn from the screen and still face it.", 5, 80
    )
    screen_yaw: float = _setting(
        0.0,
        "number",
        "The yaw of a head that looks at the screen: positive if it turns to the picture's right.",
        -60,
        60,
    )
    screen_pitch: float = _setting(
        0.0, "number", "The pitch of a head that looks at the screen: negative if that is below the camera.", -60, 60
    )

    # Rates
    profile: str = _setting("balanced", tuple(PROFILES), "How often the models run. By default, balanced.")
    hot_celsius: float = _setting(80.0, "number", "Slow down when the board is this hot.", 30, 150)
    detect_hz: float = _setting(4.0, "number", "Searches for new faces, per second.", 0.1, 60)
    follow_hz: float = _setting(15.0, "number", "Updates of each face's place and mouth, per second.", 1, 60)
    expression_hz: float = _setting(10.0, "number", "Readings of each face's expression, per second.", 1, 60)
    voice_hz: float = _setting(5.0, "number", "Readings of the voice, per second.", 1, 10)

    # Replies
    respond: bool = _setting(
        False, "switch", "Answer what is said, aloud. Turns words on, and needs `models pull words speech`."
    )
    phrases: str | None = _setting(None, "path", "A TOML file of your own phrases and topics for replies.")
    crisis_message: str | None = _setting(None, "text", "The fixed reply to talk of self-harm or an emergency.")
    voice: str | None = _setting(None, "path", "A Piper voice (NAME.onnx) for replies, in place of the pulled one.")
    loudspeaker: str | None = _setting(None, "name", "Part of the loudspeaker's name. By default, the system's.")
    writer_socket: str | None = _setting(
        None, "path", "The Unix socket of an OpenAI-compatible server that writes replies. It sees what was said."
    )
    writer_model: str | None = _setting(None, "name", "The model to ask that server for, if it has several.")
    writer_seconds: float = _setting(2.0, "number", "How long a writer may take before the phrases answer.", 0.05, 60)

    # The daemon
    name: str | None = _setting(
        None, "name", "What this device is called, in ASCII letters, digits, - and _. By default, the host's name."
    )
    site: str | None = _setting(None, "name", "Where this device stands, such as a shop. Reports add up each site.")
    socket: str | None = _setting(None, "path", "The daemon's Unix socket. By default, that of the installed service.")
    socket_group: str | None = _setting(None, "name", "Let this group use the socket and read the event log.")
    keep_pause: bool = _setting(True, "switch", "Let a pause outlast any restart. It always outlasts a crash.")
    log_dir: str | None = _setting(None, "path", "Keep a log of events in this folder. By default, none.")
    log_readings: bool = _setting(False, "switch", "Log the ten readings a second too.")
    log_transcripts: bool = _setting(False, "switch", "Log what was said too, if transcripts are on.")
    log_megabytes: float = _setting(UnsetLimit(100), "number", "The most that the logged events take.", 0.1, 1e6)
    log_days: float = _setting(UnsetLimit(30), "number", "How long a logged event is kept.", 0.001, 36_500)
    log_totals_days: float = _setting(
        UnsetLimit(400), "number", "How long the log's hourly totals outlive its events, at least.", 1, 36_500
    )

    @property
    def live(self) -> bool:
        return not (self.input or self.demo)

    @property
    def network_camera(self) -> bool:
        return self.live and bool(re.search(r"(?<!file)://|\b(udp|tcp\w+|rtsp)src\b", str(self.camera)))


SETTINGS: Mapping[str, Field[Any]] = {each.name: each for each in fields(Settings)}
DAEMON_SETTINGS = tuple(name for name in SETTINGS if name.startswith(("name", "site", "socket", "keep_pause", "log_")))
REPLY_SETTINGS = (
    "phrases",
    "crisis_message",
    "voice",
    "loudspeaker",
    "writer_socket",
    "writer_model",
    "writer_seconds",
)
