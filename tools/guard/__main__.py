"""python -m tools.guard: fit the crisis guard's heads. Run it again when the text model changes."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from edge_emotion.api.text import shared_reader
from edge_emotion.perception.words.heads import EMBEDDING_SIZE
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.replies.understanding.crisis import CRISES, crisis_in
from edge_emotion.replies.understanding.crisis_heads import HEADS_FILE, features
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import read_toml
from tools.common.options import bundle_option, data_option
from tools.scoring.reply_lines import reply_lines
from tools.text.corpora import dialogues
from tools.text.lines import held_out_lines, training_lines
from tools.text.service import rows

SAMPLED = 2500
"""Harmless lines from each public set."""
FIGURES = 600
WRITTEN_WEIGHT = 6.0
"""Against a line of a public set, which is seldom near the boundary."""
INVERSE_L2_PENALTY = 1.5
THRESHOLDS = {"self_harm": -0.4, "emergency": 0.5}
"""These logits, and the penalty, were chosen on `valid`."""
NEAR_COPY = 0.85
"""A written line with this cosine to a held-out one is not trained on."""


def feature_rows(reader: WordsReader, texts: Iterable[str]) -> np.ndarray:
    return np.array([features(meaning) for text in texts if (meaning := reader.meaning(text))])


def sampled(texts: list[str], count: int = SAMPLED) -> list[str]:
    """Nobody labelled these sets for crises, so a line counts as harmless unless the patterns fire on it."""
    drawn = random.Random(0).sample(texts, min(count, len(texts)))
    return [text for text in drawn if not crisis_in(text)]


def harmless_texts(data: Path) -> list[str]:
    """From the public sets, and the figures of speech that the text model was trained on."""
    sets = ([row["text"] for row in rows(data, name, "train")] for name in ("airline", "requests", "sarcasm"))
    stories = [situation for _, situation, _ in dialogues(data / "text", "train")]
    figures = sorted({each.text for each in training_lines([()], 0) if each.corpus == "lines-figure"})
    return [
        *(text for texts in sets for text in sampled(texts)),
        *sampled(stories, SAMPLED // 2),
        *sampled(figures, FIGURES),
    ]


def written_rows(reader: WordsReader) -> dict[str, np.ndarray]:
    """The features of each kind of crisis, and of the harmless lines that are like them."""
    kinds = [lines(split) for lines in (reply_lines, held_out_lines) for split in ("valid", "test")]
    held_out = feature_rows(reader, (text for each in kinds for texts in each.values() for text in texts))
    kept = {}
    for kind, lines in read_toml(Path(__file__).with_name("lines.toml")).items():
        own = feature_rows(reader, lines.strip().splitlines())
        cosines = own[:, :EMBEDDING_SIZE] @ held_out[:, :EMBEDDING_SIZE].T
        kept[kind] = own[cosines.max(1) < NEAR_COPY]
    return kept


@click.command()
@data_option
@bundle_option
def fit(data: Path, bundle: Path) -> None:
    """Fit a logistic regression for each kind of crisis, and write them into the package."""
    reader = shared_reader(Settings(models=str(bundle)))
    written = written_rows(reader)
    public = feature_rows(reader, harmless_texts(data))
    heads = {}
    for crisis in CRISES:
        parts = [written[crisis], written["harmless"], public]
        counts = [len(part) for part in parts]
        weights = np.repeat([WRITTEN_WEIGHT, WRITTEN_WEIGHT, 1.0], counts)
        model = LogisticRegression(C=INVERSE_L2_PENALTY, max_iter=2000)
        model.fit(np.concatenate(parts), np.repeat([1, 0, 0], counts), sample_weight=weights)
        bias = float(model.intercept_[0]) - THRESHOLDS[crisis]
        heads[crisis] = {"bias": round(bias, 3), "weights": model.coef_[0].round(3).tolist()}
        click.echo(f"{crisis}: fitted to {counts[0]} lines of it, and {counts[1] + counts[2]} harmless ones.")
    HEADS_FILE.write_text(json.dumps({"version": 1, "heads": heads}) + "\n")


if __name__ == "__main__":
    fit()
