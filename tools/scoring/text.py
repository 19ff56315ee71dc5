"""The text model's figures, through the product, and TF-IDF with logistic regression beside them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from edge_emotion.events import TextReading
from edge_emotion.perception.words.heads import DIMENSIONS, FINE, PLACES
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.figures import Figures, share
from tools.text import corpora
from tools.text.corpora import CODES
from tools.text.data import english_set
from tools.text.examples import Example
from tools.text.made_up import transcribed

_ANSWERS: dict[str, Callable[[TextReading], str | None]] = {
    "emotion": lambda reading: reading.label,
    "grade": lambda reading: reading.grade,
    "situation": lambda reading: reading.situation,
    "intent": lambda reading: reading.intent,
    "irony": lambda reading: None if reading.irony is None else str(reading.irony >= 0.5),
}
_CLASSIFIED = (
    ("MELD with context, weighted F1", corpora.meld, "meld", "emotion", "weighted"),
    ("SST-5, accuracy", corpora.sst5, "sst5", "grade", "micro"),
    ("32 situations, accuracy", corpora.situations, "situations", "situation", "micro"),
    ("ISEAR's five of our labels, accuracy", corpora.isear, "isear", "emotion", "micro"),
    ("DailyDialog with context, macro-F1", corpora.dailydialog, "dailydialog", "emotion", "macro"),
    ("irony, macro-F1", corpora.irony, "irony", "irony", "macro"),
    ("intents, accuracy", corpora.intents, "intents", "intent", "micro"),
)


def _examples(space: Workspace, row: tuple, split: str) -> list[Example]:
    _, read, corpus, head, _ = row
    return [each for each in read(space.data / "text", split) if each.corpus == corpus and each.has(head)]


def _truths(examples: Sequence[Example], head: str) -> list[str]:
    return [str(each.target[PLACES[head]].item() > 0.5) if head == "irony" else each.truth(head) for each in examples]


def _f1(truths: list[str], answers: Sequence[str | None], average: str) -> float:
    """No answer is a wrong one."""
    labels = None if average == "micro" else sorted(set(truths))
    return 100 * f1_score(truths, [answer or "" for answer in answers], labels=labels, average=average)


def _fine_f1(reader: WordsReader, examples: Sequence[Example]) -> float:
    return _labels_f1(examples, [reader.read(each.text) for each in examples])


def _labels_f1(examples: Sequence[Example], readings: Sequence[TextReading]) -> float:
    truth = np.stack([each.target[PLACES["fine"]] for each in examples])
    found = [each.fine_labels or () for each in readings]
    given, asked = np.array([[name in labels for name in FINE] for labels in found]), ~np.isnan(truth[0])
    return 100 * f1_score(truth[:, asked], given[:, asked], average="macro", zero_division=0)


def text(space: Workspace, settings: Settings, split: str) -> Figures:
    reader, folder = WordsReader(Bundle.of(settings)), space.data / "text"
    fine = list(corpora.goemotions(folder, split))
    yield "GoEmotions, macro-F1", f"{_fine_f1(reader, fine):.1f}"
    yield "… with no punctuation", f"{_fine_f1(reader, [replace(x, text=transcribed(x.text)) for x in fine]):.1f}"
    for row in _CLASSIFIED:
        (name, _, corpus, head, average), examples = row, _examples(space, row, split)
        forms: dict[str, Callable[[Example], TextReading]] = {name: lambda each: reader.read(each.text, each.context)}
        if corpus == "meld":
            forms["… with no context"] = lambda each: reader.read(each.text)
            forms["… with no punctuation"] = lambda x: reader.read(transcribed(x.text), [*map(transcribed, x.context)])
        for form, read in forms.items():
            yield form, f"{_f1(_truths(examples, head), [_ANSWERS[head](read(x)) for x in examples], average):.1f}"
    rated = [(each, reader.read(each.text)) for each in corpora.emobank(folder, split)]
    for place, name in enumerate(DIMENSIONS):
        pairs = [(each.target[PLACES["dimensions"]][place], getattr(reading, name) or 0.0) for each, reading in rated]
        yield f"EmoBank {name}, Pearson r", f"{np.corrcoef(np.transpose(pairs))[0, 1]:.3f}"
    yield "English refused as unknown", share([reader.read(x.text).reason == "unknown_language" for x in fine])
    others = [each for each in corpora.brighter(folder, split) if each.corpus != "brighter-eng"][::4]
    yield "six other languages refused", share([reader.read(each.text).scores is None for each in others])


def tf_idf(space: Workspace, settings: Settings, split: str) -> Figures:
    """Trained on each set alone, with words and pairs of words; its strength and weighting are chosen on valid."""
    for row in _CLASSIFIED[3:]:
        name, _, corpus, head, average = row
        train = [each for each in english_set(space) if each.corpus == corpus and each.has(head)]
        sets = (train, _examples(space, row, "valid"), _examples(space, row, split))
        counter = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=r"\w+|[?!]")
        counter.fit([each.text for each in train])
        taught, valid, asked = ((counter.transform([x.text for x in each]), _truths(each, head)) for each in sets)
        tried = [LogisticRegression(C=c, class_weight=w, max_iter=400) for c in (2, 10) for w in (None, "balanced")]
        best = max(tried, key=lambda model: _f1(valid[1], model.fit(*taught).predict(valid[0]), average))
        yield f"TF-IDF: {name}", f"{_f1(asked[1], best.predict(asked[0]), average):.1f}"


def brighter(space: Workspace, settings: Settings, split: str) -> Figures:
    """With `languages` pulled, or for the multilingual variant. A text that is refused counts as having no label."""
    reader = WordsReader.of(settings, Bundle.of(settings))
    examples = list(corpora.brighter(space.data / "text", split))
    scores = []
    for corpus, language in ((f"brighter-{name}", code) for name, code in CODES.items()):
        own = [each for each in examples if each.corpus == corpus]
        readings = [reader.read(each.text) for each in own]
        scores.append(_labels_f1(own, readings))
        named = share([each.language == language for each in readings])
        yield f"{corpus}, macro-F1", f"{scores[-1]:.1f}; read in its language: {named}"
    yield "the mean of the seven", f"{np.mean(scores):.1f}"
