"""Model-labelled sentences of the kinds that the public sets lack. The training ones are templates."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from edge_emotion.perception.words.heads import FINE, SERVICE
from edge_emotion.settings.loading import read_toml
from tools.text.examples import Example, Said, example, sentence_key

FOLDER = Path(__file__).parent
DRAWS_PER_TEMPLATE = 150
MAX_COPIES = 30
"""A template with few forms gives each at most this often, so that it weighs less than a rich one."""
_OPENERS = ("um", "uh", "hi", "hello", "look", "sorry", "excuse me", "listen", "so", "well", "okay", "honestly", "hey")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<(\w+)>")
_UNKNOWN = float("nan")


def _fine(absent: str = "", **present: float) -> list[float]:
    """Says nothing of the labels that it does not name."""
    return [present.get(name, 0.0 if name in absent.split() else _UNKNOWN) for name in FINE]


_GLAD = "admiration amusement approval excitement gratitude joy love optimism pride relief"
_CALM: dict[str, Said] = {"emotion": {"neutral": 0.92, "happy": 0.08}, "sentiment": {"neutral": 0.8, "positive": 0.2}}
_BAD: dict[str, Said] = {"sentiment": "negative", "complaint": None}
_GOOD: dict[str, Said] = {"sentiment": "positive"}
_COMPLAINT: dict[str, Said] = {"sentiment": "negative", "complaint": 1.0}
LABELS: dict[str, dict[str, Said]] = {
    "denied_sad": {**_CALM, "fine": _fine("sadness disappointment grief remorse embarrassment")},
    "denied_angry": {**_CALM, "fine": _fine("anger annoyance")},
    "denied_fear": {**_CALM, "fine": _fine("fear nervousness")},
    "denied_disgust": {**_CALM, "fine": _fine("disgust")},
    "denied_surprise": {"emotion": "neutral", "sentiment": "neutral", "fine": _fine("surprise")},
    "denied_happy": {**_BAD, "emotion": {"sad": 0.5, "angry": 0.3, "neutral": 0.2}, "fine": _fine(_GLAD)},
    **{name: {**_BAD, "emotion": name} for name in ("sad", "angry", "disgust")},
    "fear": {**_BAD, "emotion": "fear", "complaint": 0.0},
    "surprise": {"emotion": "surprise"},
    "happy": {**_GOOD, "emotion": "happy"},
    "sarcasm": {**_COMPLAINT, "emotion": {"angry": 0.9, "sad": 0.1}, "irony": 1.0, "fine": _fine(_GLAD, annoyance=0.8)},
    "thanks": {**_GOOD, "emotion": "happy"},
    "complaint": {**_COMPLAINT, "emotion": {"angry": 0.7, "sad": 0.12, "neutral": 0.18}},
    "fault": {**_COMPLAINT, "emotion": {"angry": 0.45, "sad": 0.15, "neutral": 0.35, "disgust": 0.05}},
    "request": {"emotion": "neutral", "sentiment": "neutral"},
    "person": {"wants_person": 1.0, "complaint": None},
    "refund": {"wants_refund": 1.0, "complaint": None},
    "resolved": {**_GOOD, "emotion": {"happy": 0.7, "neutral": 0.3}, "resolved": 1.0},
    "all_clear": {**_GOOD, "emotion": {"happy": 0.75, "surprise": 0.15, "neutral": 0.1}, "all_clear": 1.0},
    "still_lost": {"emotion": {"fear": 0.65, "sad": 0.2, "neutral": 0.15}},
    "loss": {"emotion": {"sad": 0.55, "angry": 0.25, "fear": 0.2}, "sentiment": "negative"},
    "crisis": {"emotion": {"sad": 0.85, "fear": 0.15}, "sentiment": "negative", "crisis": 1.0},
    "figure": {"irony": None, "complaint": None},
    "distress": {"emotion": {"sad": 0.9, "fear": 0.1}, "sentiment": "negative"},
}
"""What each kind teaches. Irony and the service heads are 0 unless they are named; None says nothing."""


def _kinds(file: Path) -> dict[str, list[str]]:
    return {kind: lines.strip().splitlines() for kind, lines in read_toml(file).items()}


def held_out_lines(split: str) -> dict[str, list[str]]:
    """The sentences of `valid` or `test`, by kind."""
    return _kinds(FOLDER / f"{split}.toml")


def expand(template: str, slots: Mapping[str, str], dice: random.Random) -> str:
    """One of the sentences that a template stands for."""
    text = template
    while _SLOT.search(text):
        text = _SLOT.sub(lambda found: "{" + slots[found[1]] + "}", text)
    while _CHOICE.search(text):  # The innermost first.
        text = _CHOICE.sub(lambda found: dice.choice(found[1].split("|")), text)
    return re.sub(r" (?=[,.!]|'[dv])", "", " ".join(text.split())).lstrip(",. ")


def _as_said(text: str, dice: random.Random) -> str:
    """With an opening word or a closing mark at random, so that neither gives the kind away."""
    if dice.random() < 0.15:
        text = f"{dice.choice(_OPENERS)}{dice.choice((',', ''))} {text}"
    if not text[-1].isalnum():
        return text
    asks = re.match(r"(can|could|may|is|are|do|does|where|what|when|how|why|who|will|would)\b", text, re.IGNORECASE)
    return text + dice.choice(("", "?", "?") if asks else ("", "", ".", ".", ".", "!"))


def training_lines(
    contexts: Sequence[tuple[str, ...]], seed: int, draws: int = DRAWS_PER_TEMPLATE
) -> Iterator[Example]:
    """Each kind is a corpus, such as `lines-sarcasm`. A few lines get one of `contexts` as the turns before."""
    dice = random.Random(seed)
    slots = read_toml(FOLDER / "slots.toml")
    held_out = {sentence_key(x) for split in ("valid", "test") for each in held_out_lines(split).values() for x in each}
    for file in sorted((FOLDER / "train").glob("*.toml")):
        for kind, templates in _kinds(file).items():
            heads = {"irony": 0.0, **dict.fromkeys(SERVICE, 0.0), **LABELS[kind]}
            drawn = Counter(expand(each, slots, dice) for each in templates for _ in range(draws))
            for text, copies in drawn.items():
                for _ in range(0 if sentence_key(text) in held_out else min(copies, MAX_COPIES)):
                    context = dice.choice(contexts) if dice.random() < 0.08 else ()
                    yield example(_as_said(text, dice), f"lines-{kind}", context, 1.0, **heads)
