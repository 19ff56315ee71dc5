"""Tune a whole MiniLM as the teacher, then cut a copy down and teach it until it has caught up.

The last course adds what people say at a kiosk, and wins back the sentence embedding.
"""

import copy
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from edge_emotion.perception.words.languages import LANGUAGES
from tools.common.training import fit, quick_precision
from tools.common.workspace import Workspace
from tools.text import learning, network, writer
from tools.text.corpora import without_held_out
from tools.text.data import english_set, other_languages, valid_set
from tools.text.embedding import PlainEmbeddings, embedding_loss, fit_embedding, teaches_embedding
from tools.text.examples import Example, chances
from tools.text.refitting import refit, sample_features
from tools.text.restoring import restore
from tools.text.windows import Windows

BATCH = 64
TEACHERS_SHARE = 0.25
PIECES, INNER = 14_850, 1024
"""What fits in 15 MB."""
EMBEDDING_WEIGHT = 6.0
MOVE_BACK = 0.45
"""Tuning for emotion halves how well the model tells topics apart. This much of the way back restores that."""


@dataclass(frozen=True)
class Course:
    name: str
    steps: int
    rate: float
    shares: Mapping[str, float]
    """How often each corpus is drawn, whatever its size."""


_SHARES = {"goemotions": 38.0, "meld": 12.0, "situations": 14.0, "sst5": 8.0, "emobank": 7.0, "dailydialog": 5.0}
_SHARES |= {"telling": 4, "isear": 4, "intents": 4, "irony": 3, "emoji": 1, "languages": 5, "own": 15, "synthetic": 12}
TEACHER = Course("text-teacher", 2600, 2.5e-4, _SHARES)
STUDENT = Course("text", 1400, 2e-4, {**_SHARES, "sst5": 14, "irony": 9, "emobank": 4, "telling": 1, "emoji": 2.5})
POLISH = Course(
    "text-polish", 760, 1.2e-4, {**_SHARES, "sst5": 15, "emobank": 16, "intents": 14, "situations": 10, "telling": 1}
)
_LINE_SHARES = {
    **{"crisis": 3.2, "figure": 2.4, "distress": 0.4, "sarcasm": 1.8, "thanks": 1.3, "complaint": 1.0, "fault": 0.9},
    **{"request": 1.3, "person": 0.9, "refund": 0.6, "resolved": 0.8, "all_clear": 0.8, "still_lost": 0.5, "loss": 0.2},
    **{"denied_sad": 0.7, "denied_angry": 0.7, "denied_fear": 0.6, "denied_happy": 0.5},
    **{"denied_disgust": 0.25, "denied_surprise": 0.25},
    **{"sad": 0.35, "angry": 0.35, "fear": 0.35, "happy": 0.3, "disgust": 0.1, "surprise": 0.1},
}
_SERVICE_SHARES = {
    **{"goemotions": 35, "meld": 10, "situations": 6, "sst5": 3, "emobank": 3, "dailydialog": 2, "isear": 1.5},
    **{"intents": 2.5, "irony": 1.2, "emoji": 2.2, "languages": 4, "own": 15},
    **{"airline": 9, "requests": 5, "sarcasm": 0.8, "talk": 2},
    **{f"lines-{kind}": share for kind, share in _LINE_SHARES.items()},
}
SERVICE = Course("text-service", 1500, 1.3e-4, _SERVICE_SHARES)
MULTILINGUAL = Course("text-multilingual", 220, 1.5e-4, {**_SERVICE_SHARES, "brighter": 150, "languages": 15})
ENGLISH_BASE = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def teach(
    space: Workspace,
    course: Course,
    model: network.Text,
    vocabulary: list[str],
    examples: Sequence[Example],
    teacher: network.Text | None = None,
    plain: PlainEmbeddings | None = None,
) -> None:
    """People's labels teach the heads that a corpus speaks of; a teacher, all of them; `plain`, the embedding."""
    windows, cumulative, valid = Windows(vocabulary, space.device), chances(examples, course.shares), valid_set(space)

    def loss(draws: np.random.Generator) -> torch.Tensor:
        chosen = [examples[index] for index in np.searchsorted(cumulative[:-1], draws.random(BATCH))]
        dice = random.Random(int(draws.integers(2**31)))
        inputs = [windows.varied(each, dice) for each in chosen]
        logits, embeddings = model.outputs(windows.pooled(model, inputs))
        total = learning.loss(logits, torch.from_numpy(np.stack([each.target for each in chosen])).to(space.device))
        if teacher:
            with torch.no_grad():
                said = learning.as_targets(windows.run(teacher, inputs[: BATCH // 2]))
            total = total + TEACHERS_SHARE * learning.loss(logits[: BATCH // 2], said)
        if plain and (rows := [row for row, each in enumerate(chosen) if teaches_embedding(each)]):
            wanted = plain([chosen[row] for row in rows])
            total = total + EMBEDDING_WEIGHT * embedding_loss(embeddings[rows], wanted) / BATCH
        return total

    @torch.no_grad()
    def validate() -> str:
        with quick_precision(model):
            logits = windows.run(model, [windows.as_written(each) for each in valid], 64)
        return learning.describe(valid, logits.float().cpu().numpy())

    model.to(space.device)
    steps, rate = course.steps, course.rate
    fit(
        space,
        course.name,
        model,
        loss,
        validate,
        steps=steps,
        rate=rate,
        pretrained=True,
        new=model.head,
        checkpoints=2,
    )


def _vocabulary(base: str, examples: Sequence[Example], pieces: int) -> list[str]:
    return network.choose_vocabulary(base, (each.text for each in examples if each.corpus != "languages"), pieces)


def _begin(space: Workspace, base: str, examples: Sequence[Example], pieces: int) -> tuple[network.Text, list[str]]:
    vocabulary = _vocabulary(base, examples, pieces)
    torch.manual_seed(space.seed)
    return network.from_pretrained(base, vocabulary), vocabulary


@torch.no_grad()
def _synthetic(space: Workspace, teacher: network.Text, windows: Windows) -> list[Example]:
    written = space.cached("text-written.examples", lambda: writer.write(space, english_set(space)))
    written = without_held_out(space.data, written)
    said = learning.as_targets(windows.run(teacher, [windows.as_written(each) for each in written])).cpu().numpy()
    return [replace(each, target=target) for each, target in zip(written, said, strict=True)]


def _distil(space: Workspace, examples: list[Example], synthetic: bool) -> tuple[network.Text, list[str]]:
    """The small model, which knows emotion and not yet a kiosk."""
    examples = [each for each in examples if each.corpus in _SHARES]
    teacher, larger = _begin(space, ENGLISH_BASE, examples, 17_500)
    teach(space, TEACHER, teacher, larger, examples)
    vocabulary = _vocabulary(ENGLISH_BASE, examples, PIECES)
    network.change_pieces(teacher, ENGLISH_BASE, larger, vocabulary)
    model, windows = copy.deepcopy(teacher.to(space.device)), Windows(vocabulary, space.device)
    sample = [windows.as_written(each) for each in examples[:: len(examples) // 1000 + 1] if each.corpus != "languages"]
    network.prune(model, lambda: windows.run(model, sample, 1), INNER)
    examples += _synthetic(space, teacher, windows) if synthetic else []
    teach(space, STUDENT, model, vocabulary, examples, teacher)
    before = copy.deepcopy(model.state_dict())
    teach(space, POLISH, model, vocabulary, examples)  # By now it knows more than its teacher.
    # The mean of the weights before and after that course scores higher than either.
    model.load_state_dict({name: (value + before[name]) / 2 for name, value in model.state_dict().items()})
    return model.cpu(), vocabulary


def _teach_with_embedding(
    space: Workspace, course: Course, base: str, model: network.Text, vocabulary: list[str], examples: list[Example]
) -> None:
    plain, windows = PlainEmbeddings(base, space.device), Windows(vocabulary, space.device)
    about_topics = [each for each in examples if teaches_embedding(each)]
    sample = random.Random(space.seed).sample(about_topics, round(4000 * min(space.effort, 1)) + 1)
    with torch.no_grad(), quick_precision(model.to(space.device)):
        pooled = windows.pooled(model, [windows.as_written(each) for each in sample])
    fit_embedding(model, pooled, plain(sample))
    teach(space, course, model, vocabulary, examples, plain=plain)


def train(
    space: Workspace,
    own: Sequence[Example],
    multilingual: bool = False,
    synthetic: bool = False,
    start: Path | None = None,
) -> tuple[network.Text, list[str], Sequence[str]]:
    """The model, its vocabulary and its languages. The multilingual one has no limit on its size, and no teacher.

    With `start`, that bundle's English text model takes the last course only.
    """
    languages = LANGUAGES if multilingual else LANGUAGES[:1]
    examples = [each for each in english_set(space) if each.corpus in _SHARES | _SERVICE_SHARES]
    examples += other_languages(space, languages)
    examples += without_held_out(space.data, list(own)) if own else []
    if multilingual:
        model, vocabulary = _begin(space, MULTILINGUAL_BASE, examples, 60_000)
        _teach_with_embedding(space, MULTILINGUAL, MULTILINGUAL_BASE, model, vocabulary, examples)
        return model.cpu(), vocabulary, languages
    torch.manual_seed(space.seed)
    model, earlier = restore(start) if start else _distil(space, examples, synthetic)
    vocabulary = _vocabulary(ENGLISH_BASE, examples, PIECES)
    network.change_pieces(model, ENGLISH_BASE, earlier, vocabulary)
    network.move_back(model, network.from_pretrained(ENGLISH_BASE, vocabulary), MOVE_BACK)
    model.pieces.requires_grad_(False)  # Pieces that are not drawn then stay in step with those that are.
    _teach_with_embedding(space, SERVICE, ENGLISH_BASE, model, vocabulary, examples)
    refit(model, *sample_features(space, model, vocabulary, examples))
    return model.cpu(), vocabulary, languages
