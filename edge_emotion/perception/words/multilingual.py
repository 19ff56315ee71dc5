"""The pulled encoder for other languages: a text in, its tokens and its features out."""

import math
import re

import numpy as np

from edge_emotion.perception.words.ctranslate import load_model
from edge_emotion.runtime.pulled.languages import TOKENIZER_FILE
from edge_emotion.runtime.pulled.store import pulled
from edge_emotion.settings.environment import require

START, END, UNKNOWN = 0, 2, 3
MAX_TOKENS = 126
"""With those two, the 128 on which the encoder was trained."""
_SURROGATE = re.compile("[\ud800-\udfff]")


class MultilingualEncoder:
    """It starts threads, so make it after the lock-down."""

    def __init__(self, store: str | None = None, threads: int = 1) -> None:
        runtime = require("ctranslate2", "languages")
        tokenizers = require("tokenizers", "languages")
        folder = pulled("languages", store)
        self._model = load_model(runtime.Encoder, folder, threads, self)
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        # With `encode_special_tokens`, a "</s>" that someone types is text.
        if hasattr(tokenizer, "compile"):  # tokenizers 1.0 and later
            self._tokenizer = tokenizer.compile()
            self._options = {"truncation": None, "padding": None, "encode_special_tokens": True}
        else:
            tokenizer.no_truncation()
            tokenizer.no_padding()
            tokenizer.encode_special_tokens = True
            self._tokenizer = tokenizer
            self._options = {}

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(_SURROGATE.sub("", text), add_special_tokens=False, **self._options).ids

    def letter_tokens(self, text: str) -> list[int]:
        """The tokens that tell a language: in lower case, and without numbers, punctuation or emoji."""
        known = (token for token in self.tokens(text.lower()) if token != UNKNOWN)
        return [token for token in known if any(map(str.isalpha, self._tokenizer.id_to_token(token)))]

    def features(self, tokens: list[int]) -> np.ndarray:
        """The mean and the maximum of the last layer. A long text is read in even parts."""
        parts = np.array_split(tokens, max(math.ceil(len(tokens) / MAX_TOKENS), 1))
        outputs = (self._model.forward_batch([[START, *part.tolist(), END]]) for part in parts)
        states = np.concatenate([np.array(output.last_hidden_state)[0] for output in outputs])
        return np.concatenate([states.mean(0), states.max(0)])
