"""Say a reply with Piper, at a pace and pitch that suit its tone."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from edge_emotion.errors import ModelError
from edge_emotion.replies.speaking.tones import TONES
from edge_emotion.runtime.backends.onnx_runtime import OnnxRuntime
from edge_emotion.runtime.pulled.speech import VOICE_FILE
from edge_emotion.runtime.pulled.store import pulled
from edge_emotion.settings.environment import require

SAMPLE_RATE = 22_050
MAX_KEPT_SECONDS = 180
"""Of speech that is kept to be said again: 16 MB."""


def find_voice(file: str | os.PathLike[str] | None, store: str | None) -> Path:
    """An operator's own Piper voice, or the pulled one."""
    OnnxRuntime()  # First, as it switches the runtime's telemetry off.
    require("piper", "reply")
    if file is None:
        return pulled("speech", store) / VOICE_FILE
    for needed in (os.fspath(file), f"{os.fspath(file)}.json"):
        if not os.path.isfile(needed):
            raise ModelError(f"There is no file {needed}. A Piper voice is NAME.onnx, with NAME.onnx.json beside it.")
    return Path(file)


class Voice:
    """A Piper voice that speaks a text in one of the tones."""

    def __init__(self, file: Path) -> None:
        """Load a voice. This starts no thread, so it may be done before the lock-down."""
        import onnxruntime

        self._kept: dict[tuple[str, str, bool], list[np.ndarray]] = {}
        """The longest unused first."""
        self._piper = require("piper", "reply")
        options = onnxruntime.SessionOptions()
        # Piper's own loader takes every core, and leaves its threads spinning.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_cpu_mem_arena = False
        try:
            config = self._piper.PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
            session = onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])
            self._voice = self._piper.PiperVoice(session, config)
            list(self.synthesize("Hi.", "calm"))  # Loads espeak now, and shows that the two files belong together.
        except Exception as error:  # Their errors share no narrower base class.
            raise ModelError(
                f"{file} cannot be used as a Piper voice ({error!s:.200}). Copy it and its .json file again."
            ) from None

    def synthesize(self, text: str, tone: str, slow: bool = False, keep: bool = False) -> Iterator[np.ndarray]:
        """Each sentence as soon as it is made, with its pause: mono float32 at `SAMPLE_RATE`.

        With `keep`, the same text comes at once the next time.
        """
        key = (text, tone, slow)
        if not keep:
            yield from self._synthesize(*key)
            return
        made = self._kept.pop(key, [])
        if made:
            self._kept[key] = made
            yield from made
            return
        for sentence in self._synthesize(*key):
            made.append(sentence)
            yield sentence
        self._kept[key] = made
        while sum(len(sentence) for each in self._kept.values() for sentence in each) > MAX_KEPT_SECONDS * SAMPLE_RATE:
            del self._kept[next(iter(self._kept))]

    def _synthesize(self, text: str, tone: str, slow: bool) -> Iterator[np.ndarray]:
        manner = TONES[tone].slowed() if slow else TONES[tone]
        own = self._voice.config
        # Piper has no control of pitch. Speech that is played faster is higher, so it is made that much slower.
        higher = 2 ** (manner.semitones / 12)
        how = self._piper.SynthesisConfig(
            length_scale=own.length_scale * higher / manner.pace,
            noise_scale=own.noise_scale * manner.variation,
            noise_w_scale=own.noise_w_scale * manner.variation,
            volume=manner.volume,
        )
        for chunk in self._voice.synthesize(text.replace("[[", "["), how):  # Piper takes [[...]] as phonemes.
            samples = soxr.resample(chunk.audio_float_array, own.sample_rate * higher, SAMPLE_RATE)
            yield np.pad(samples.clip(-1, 1), (0, round(manner.pause_seconds * SAMPLE_RATE)))
