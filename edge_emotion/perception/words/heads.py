"""What the text model gives, in the order of its output `heads`."""

from itertools import accumulate

from edge_emotion.events import LABELS

FINE = (
    *("admiration", "amusement", "anger", "annoyance", "approval", "caring", "confusion", "curiosity", "desire"),
    *("disappointment", "disapproval", "disgust", "embarrassment", "excitement", "fear", "gratitude", "grief", "joy"),
    *("love", "nervousness", "optimism", "pride", "realization", "relief", "remorse", "sadness", "surprise", "neutral"),
)
"""GoEmotions' labels."""
DIMENSIONS = ("valence", "arousal", "dominance")
DIMENSION_SCALE = 4.0
"""The model gives each times this, so that they weigh in training as the other heads do."""
SENTIMENTS = ("negative", "neutral", "positive")
GRADES = ("very negative", "negative", "neutral", "positive", "very positive")
INTENTS = (
    *("agreeing", "acknowledging", "encouraging", "consoling", "sympathizing", "suggesting", "questioning"),
    *("wishing", "neutral"),
)
SITUATIONS = (
    *("afraid", "angry", "annoyed", "anticipating", "anxious", "apprehensive", "ashamed", "caring", "confident"),
    *("content", "devastated", "disappointed", "disgusted", "embarrassed", "excited", "faithful", "furious"),
    *("grateful", "guilty", "hopeful", "impressed", "jealous", "joyful", "lonely", "nostalgic", "prepared", "proud"),
    *("sad", "sentimental", "surprised", "terrified", "trusting"),
)
"""EmpatheticDialogues' labels."""
SERVICE = ("complaint", "crisis", "wants_person", "wants_refund", "resolved", "all_clear")
"""Each is a head with one score."""
EMBEDDING_SIZE = 384

HEADS = {
    "emotion": LABELS,
    "fine": FINE,
    "dimensions": DIMENSIONS,
    "sentiment": SENTIMENTS,
    "grade": GRADES,
    "intent": INTENTS,
    "irony": ("irony",),
    "situation": SITUATIONS,
    "known": ("known",),
    **{name: (name,) for name in SERVICE},
}
"""`known` is whether the text is in a language that the model was taught."""
_ENDS = list(accumulate(map(len, HEADS.values())))
PLACES = {name: slice(end - len(HEADS[name]), end) for name, end in zip(HEADS, _ENDS, strict=True)}
WIDTH = _ENDS[-1]
