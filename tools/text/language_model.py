"""Tune a small language model to continue prompts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from tools.common.pretrained import REVISIONS

PRETRAINED = "HuggingFaceTB/SmolLM2-135M-Instruct"
END = "<|im_end|>"
MAX_PROMPT, MAX_ANSWER = 144, 48


def load(device: str) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(PRETRAINED, revision=REVISIONS[PRETRAINED], dtype=torch.float32).to(
        device
    )
    return model, AutoTokenizer.from_pretrained(PRETRAINED, revision=REVISIONS[PRETRAINED], padding_side="left")


class Continuations:
    def __init__(self, tokenizer: Any, pairs: Sequence[tuple[str, str]]) -> None:
        prompts = tokenizer([prompt for prompt, _ in pairs]).input_ids
        answers = tokenizer([answer + END for _, answer in pairs]).input_ids
        self._pairs = [(one[-MAX_PROMPT:], other[:MAX_ANSWER]) for one, other in zip(prompts, answers, strict=True)]
        self.lengths = np.array([len(prompt) + len(answer) for prompt, answer in self._pairs])

    def loss(self, model: Any, chosen: np.ndarray) -> torch.Tensor:
        """Of the answers alone. The padding comes last, where no real token can see it."""
        tokens = np.zeros((len(chosen), self.lengths[chosen].max()), np.int64)
        wanted = np.full_like(tokens, -1)
        for row, (prompt, answer) in enumerate(self._pairs[index] for index in chosen):
            tokens[row, : len(prompt) + len(answer)] = prompt + answer
            wanted[row, len(prompt) - 1 :][: len(answer)] = answer
        places = np.flatnonzero(wanted >= 0)
        inputs, at, answers = (torch.from_numpy(x).to(model.device) for x in (tokens, places, wanted.ravel()[places]))
        hidden = model.model(inputs, use_cache=False).last_hidden_state.flatten(0, 1)
        return functional.cross_entropy(model.lm_head(hidden[at]).float(), answers)
