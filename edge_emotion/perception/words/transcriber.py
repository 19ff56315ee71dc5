"""An utterance in, its English words out: Whisper in CTranslate2. What it is not sure of, it leaves out."""

import ctypes
import os
import weakref
import zlib
from typing import Any

import numpy as np

from edge_emotion.errors import ModelError
from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE
from edge_emotion.perception.words.spectrogram import spectrogram
from edge_emotion.runtime.pulled.store import pulled
from edge_emotion.settings.environment import require

FRAMES = 3000
"""All 30 s that Whisper was trained on. Given less, the decoder says short sentences twice."""
QUICK_FRAMES = 1000
QUICK_SILENCE_FRAMES = 200
"""A quick encoding takes at least that many frames, and this many after the sound."""
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
MIN_ENGLISH = 0.5
MAX_NO_SPEECH = 0.6
MIN_LOG_PROBABILITY = -0.9
"""Made to read noise or another language as English, Whisper invents a sentence. These three give that away."""
BEAM = 4
MAX_COMPRESSION = 2.4
"""A text that compresses better than this is the decoder going round in a loop."""
TOKENS_PER_SECOND = 10
"""Twice what fast speech needs. It bounds the time that such a loop takes."""
_SHOWN = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _SHOWN}
_BYTES |= {chr(256 + place): byte for place, byte in enumerate(sorted(set(range(256)) - set(_SHOWN)))}
"""A token spells bytes, with a stand-in for each that cannot be printed."""


class Transcriber:
    """Turns English speech into text. It starts threads, so make it after the lock-down."""

    def __init__(self, store: str | None = None, threads: int = 1, quick: bool = False) -> None:
        """A `quick` one encodes only the start of the 30 s, which takes a third of the time in all."""
        self._runtime = require("ctranslate2", "words")
        folder = pulled("words", store)
        try:
            self._model = self._runtime.models.Whisper(str(folder), "cpu", compute_type="int8", intra_threads=threads)
        except (RuntimeError, ValueError) as error:
            raise ModelError(
                f"CTranslate2 {self._runtime.__version__} cannot run {folder}: {error}. Upgrade it, or delete that"
                " folder and run `edge-emotion models pull`."
            ) from None
        weakref.finalize(self, _keep_if_forked, self._model, os.getpid())
        self._silence: np.ndarray | None = None
        """For a quick one, the encoding of 30 s that are silent but for a hiss at the start."""
        if quick:
            hiss = np.random.default_rng(0).uniform(-0.5, 0.5, SAMPLE_RATE).astype(np.float32)
            self._silence = np.array(self._encoded(hiss, FRAMES))

    def transcribe(self, samples: np.ndarray) -> str | None:
        """`samples` are mono at 16 kHz, and 30 s at most."""
        if (peak := float(np.abs(samples).max(initial=0))) == 0:
            return None
        samples = samples * (0.5 / peak)
        frames = max(QUICK_FRAMES, len(samples) // HOP + QUICK_SILENCE_FRAMES)
        if self._silence is not None and frames < FRAMES:
            # The decoder still gets 30 s, as the silence that was encoded once stands in for the rest.
            start = np.array(self._encoded(samples, frames))
            whole = np.concatenate([start, self._silence[:, start.shape[1] :]], axis=1)
            if text := self._decoded(self._runtime.StorageView.from_array(whole), samples):
                return text
        return self._decoded(self._encoded(samples, FRAMES), samples)

    def _encoded(self, samples: np.ndarray, frames: int) -> Any:
        return self._model.encode(self._runtime.StorageView.from_array(spectrogram(samples, frames)))

    def _decoded(self, heard: Any, samples: np.ndarray) -> str | None:
        if dict(self._model.detect_language(heard)[0])["<|en|>"] < MIN_ENGLISH:
            return None
        # The runtime gives half of `max_length` to the prompt.
        limit = 2 * (8 + round(TOKENS_PER_SECOND * len(samples) / SAMPLE_RATE))
        (result,) = self._model.generate(
            heard, [PROMPT], beam_size=BEAM, max_length=min(limit, 448), return_scores=True, return_no_speech_prob=True
        )
        if result.no_speech_prob > MAX_NO_SPEECH or result.scores[0] < MIN_LOG_PROBABILITY:
            return None
        spelt = bytes(_BYTES[each] for token in result.sequences[0] if not token.startswith("<|") for each in token)
        text = " ".join(spelt.decode(errors="ignore").split())
        looping = len(spelt) > MAX_COMPRESSION * len(zlib.compress(spelt))
        return text if any(map(str.isalnum, text)) and not looping else None


def _keep_if_forked(model: object, owner: int) -> None:
    """Freeing the model joins its threads. A forked process has none of them, and would crash."""
    if os.getpid() != owner:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(model))
