"""An utterance in, its words out: Whisper in CTranslate2. What it is not sure of, it leaves out."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE
from edge_emotion.perception.words.ctranslate import load_model
from edge_emotion.perception.words.languages import LANGUAGES
from edge_emotion.perception.words.spectrogram import spectrogram
from edge_emotion.runtime.pulled.store import find, pulled
from edge_emotion.settings import Settings
from edge_emotion.settings.environment import require

FRAMES = 3000
"""All 30 s that Whisper was trained on. Given less, the decoder says short sentences twice."""
QUICK_FRAMES = 600
QUICK_SILENCE_FRAMES = 200
"""A quick encoding takes at least that many frames, and this many after the sound."""
SHORT_SECONDS = 1.0
"""Speech that is shorter than this is a word or two."""
BEAM = 4
MAX_COMPRESSION = 2.4
"""A text that compresses better than this is the decoder going round in a loop."""
TOKENS_PER_SECOND = 10
"""Twice what fast speech needs. It bounds the time that such a loop takes."""
OTHER_TOKENS_PER_SECOND = {"<|ru|>": 16, "<|zh|>": 16, "<|hi|>": 30}
"""Whisper spells these scripts in smaller pieces."""
_SHOWN = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _SHOWN}
_BYTES |= {chr(256 + place): byte for place, byte in enumerate(sorted(set(range(256)) - set(_SHOWN)))}
"""A token spells bytes, with a stand-in for each that cannot be printed."""


class _Confidence(NamedTuple):
    """Made to read noise or a language as another, Whisper invents a sentence. These three give that away."""

    min_language: float
    max_no_speech: float
    min_log_probability: float


_OF_A_SENTENCE = _Confidence(0.5, 0.6, -0.9)
_OF_A_WORD = _Confidence(0.4, 0.8, -1.1)
"""Whisper is less sure of a lone word even when it is right, as it has no context and little sound to go by."""


def pulled_name(size: str) -> str:
    """The name by which the Whisper of this size is pulled."""
    return "words" if size == "tiny" else f"words-{size}"


class Transcriber:
    """Turns speech into text. It starts threads, so make it after the lock-down."""

    def __init__(
        self,
        store: str | None = None,
        threads: int = 1,
        quick: bool = False,
        size: str = "tiny",
        languages: Sequence[str] = ("en",),
    ) -> None:
        """A `quick` one encodes only the start of the 30 s, which takes a third of the time in all."""
        self._runtime = require("ctranslate2", "words")
        folder = pulled(pulled_name(size), store)
        self._model = load_model(self._runtime.models.Whisper, folder, threads, self)
        self._languages = [f"<|{language}|>" for language in languages]
        self._silence: np.ndarray | None = None
        """For a quick one, the encoding of 30 s that are silent but for a hiss at the start."""
        if quick:
            hiss = np.random.default_rng(0).uniform(-0.5, 0.5, SAMPLE_RATE).astype(np.float32)
            self._silence = np.array(self._encoded(hiss, FRAMES))

    @classmethod
    def of(cls, settings: Settings) -> "Transcriber":
        """It hears the languages that can be read. Replies are English, and so it hears only that for them."""
        others = find("languages", settings.store) and not settings.respond
        languages = LANGUAGES if others else ("en",)
        return cls(settings.store, settings.threads, settings.respond, settings.transcriber, languages)

    def transcribe(self, samples: np.ndarray, short: bool = False) -> str | None:
        """`samples` are mono at 16 kHz, and 30 s at most. `short` says that their speech is under `SHORT_SECONDS`."""
        needed = _OF_A_WORD if short else _OF_A_SENTENCE
        if (peak := float(np.abs(samples).max(initial=0))) == 0:
            return None
        samples = samples * (0.5 / peak)
        frames = max(QUICK_FRAMES, len(samples) // HOP + QUICK_SILENCE_FRAMES)
        if self._silence is not None and frames < FRAMES:
            # The decoder still gets 30 s, as the silence that was encoded once stands in for the rest.
            start = np.array(self._encoded(samples, frames))
            whole = np.concatenate([start, self._silence[:, start.shape[1] :]], axis=1)
            text = self._decoded(self._runtime.StorageView.from_array(whole), samples, needed)
            if text or short:
                return text
        return self._decoded(self._encoded(samples, FRAMES), samples, needed)

    def _encoded(self, samples: np.ndarray, frames: int) -> Any:
        return self._model.encode(self._runtime.StorageView.from_array(spectrogram(samples, frames)))

    def _decoded(self, encoding: Any, samples: np.ndarray, needed: _Confidence) -> str | None:
        chances = dict(self._model.detect_language(encoding)[0])
        language = max(self._languages, key=chances.__getitem__)
        if chances[language] < needed.min_language:
            return None
        prompt = ["<|startoftranscript|>", language, "<|transcribe|>", "<|notimestamps|>"]
        # The runtime gives half of `max_length` to the prompt.
        limit = 2 * (8 + round(OTHER_TOKENS_PER_SECOND.get(language, TOKENS_PER_SECOND) * len(samples) / SAMPLE_RATE))
        (result,) = self._model.generate(
            encoding,
            [prompt],
            beam_size=BEAM,
            max_length=min(limit, 448),
            return_scores=True,
            return_no_speech_prob=True,
        )
        if result.no_speech_prob > needed.max_no_speech or result.scores[0] < needed.min_log_probability:
            return None
        spelt = bytes(_BYTES[each] for token in result.sequences[0] if not token.startswith("<|") for each in token)
        text = " ".join(spelt.decode(errors="ignore").split())
        looping = len(text) > MAX_COMPRESSION * len(zlib.compress(spelt))
        return text if any(map(str.isalnum, text)) and not looping else None
