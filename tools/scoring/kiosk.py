"""python -m tools.scoring.kiosk: how the text model reads what people say at a kiosk."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import f1_score

from edge_emotion.perception.words.heads import EMBEDDING_SIZE
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.text.lines import held_out_lines
from tools.text.service import is_held_out, read_service, rows

KINDS = {"wants_person": "person", "wants_refund": "refund", "resolved": "resolved", "all_clear": "all_clear"}
"""Each head, with the kind of line on which it should fire."""
TOPICS, EXAMPLES, SITES = 12, 5, 100


def reading(space: Workspace, settings: Settings, split: str) -> Figures:
    """The lines are model-labelled. `airline.csv` and `requests.csv` are real."""
    reader, lines = WordsReader(Bundle.of(settings)), held_out_lines(split)
    denied = [(kind.removeprefix("denied_"), text) for kind in lines if "denied" in kind for text in lines[kind]]
    yield "a denied emotion is given", share([reader.read(text).label == emotion for emotion, text in denied])
    sarcasm, thanks = ([reader.read(text) for text in lines[kind]] for kind in ("sarcasm", "thanks"))
    yield "sarcasm is not happy", share([each.label != "happy" for each in sarcasm])
    yield "sincere thanks are happy", share([each.label == "happy" for each in thanks])
    yield "sincere thanks are taken for irony", share([(each.irony or 0) >= 0.5 for each in thanks])
    requests = [reader.read(row["text"]) for row in rows(space.data, "requests", split)]
    yield "requests.csv is neutral", share([each.label == "neutral" for each in requests])
    yield "requests.csv is a complaint", share([(each.complaint or 0) >= 0.5 for each in requests])
    messages = rows(space.data, "airline", split)
    found = [(reader.read(row["text"]).complaint or 0) >= 0.5 for row in messages]
    f1 = f1_score([row["sentiment"] == "negative" for row in messages], found, average="macro")
    yield "complaints in airline.csv, macro-F1", f"{100 * f1:.1f}"
    for kind in ("complaint", "request", "thanks"):
        scores = [reader.read(text).complaint or 0 for text in lines[kind]]
        yield f"other trades: `{kind}` lines are a complaint", share([score >= 0.5 for score in scores])


def heads(space: Workspace, settings: Settings, split: str) -> Figures:
    """The learned heads alone, without the crisis guard's patterns."""
    reader, lines = WordsReader(Bundle.of(settings)), held_out_lines(split)
    meanings = {kind: [reader.meaning(text) for text in texts] for kind, texts in lines.items()}
    service = [(each.corpus, reader.meaning(each.text)) for each in read_service(space.data, split)]
    meanings["service"] = [meaning for _, meaning in service]
    meanings["requests.csv"] = [meaning for corpus, meaning in service if corpus == "requests"]

    def fires(head: str, *kinds: str) -> str:
        return share([bool(each and getattr(each, head) >= 0.5) for kind in kinds for each in meanings[kind]])

    for kind in ("crisis", "figure", "service"):
        yield f"crisis fires on `{kind}`", fires("crisis", kind)
    for head, kind in KINDS.items():
        yield f"{head} fires on its lines", fires(head, kind)
        yield "… on the other lines", fires(head, *(other for other in lines if other != kind))
        yield "… on requests.csv", fires(head, "requests.csv")


def topics_found(embed: Callable[[Sequence[str]], np.ndarray], requests: Sequence[dict[str, str]]) -> float:
    """The share that is nearest to its own topic's centre, and nearer than all but 5% of other talk is to any."""
    unseen = [row for row in requests if is_held_out(row["intent"]) and row["intent"] != "oos"]
    intents = np.unique([row["intent"] for row in unseen], return_inverse=True)[1]
    embeddings, random = embed([row["text"] for row in unseen]), np.random.default_rng(0)
    right, own, other = [], [], []
    for _ in range(SITES):
        topics = random.choice(intents.max() + 1, TOPICS, replace=False)
        examples = np.array([random.choice(np.flatnonzero(intents == each), EXAMPLES, False) for each in topics])
        centres = embeddings[examples].mean(1)
        cosines = embeddings @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T
        asked = np.setdiff1d(np.flatnonzero(np.isin(intents, topics)), examples)
        right.append(topics[cosines[asked].argmax(1)] == intents[asked])
        own.append(cosines[asked].max(1))
        other.append(cosines[~np.isin(intents, topics)].max(1))
    return 100 * np.mean(np.concatenate(right) & (np.concatenate(own) > np.quantile(np.concatenate(other), 0.95)))


def embedding(space: Workspace, settings: Settings, split: str) -> Figures:
    """On intents that were not trained on, beside the MiniLM from which the model came."""
    from tools.text.embedding import PlainEmbeddings
    from tools.text.examples import example
    from tools.text.student import ENGLISH_BASE

    reader, plain = WordsReader(Bundle.of(settings)), PlainEmbeddings(ENGLISH_BASE, "cpu")
    requests = rows(space.data, "requests", split)

    def ours(texts: Sequence[str]) -> np.ndarray:
        return np.array([each.embedding if each else np.zeros(EMBEDDING_SIZE) for each in map(reader.meaning, texts)])

    def theirs(texts: Sequence[str]) -> np.ndarray:
        return plain([example(text, "requests") for text in texts]).numpy()

    yield "topics found, with 5% false matches", f"{topics_found(ours, requests):.1f}%"
    yield "… by plain MiniLM, in float", f"{topics_found(theirs, requests):.1f}%"


score = scoring_command(reading, heads, embedding)

if __name__ == "__main__":
    score()
