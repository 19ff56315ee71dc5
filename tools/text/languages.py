"""python -m tools.text.languages: fit the head that ships for the encoder of `models pull languages`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import torch
from sklearn.metrics import f1_score
from torch.nn import functional

from edge_emotion.perception.words.heads import FINE, PLACES
from edge_emotion.perception.words.languages import FELT, FORMAT, HEAD_FILE, LANGUAGES, STEP, UNSEEN, head_logits
from edge_emotion.perception.words.multilingual import MultilingualEncoder
from tools.common.options import bundle_option, data_option, work_option
from tools.common.workspace import Workspace
from tools.text.corpora import CODES, brighter
from tools.text.examples import Example, sentence_key

SHARED_PENALTY, OWN_PENALTY, TOKEN_PENALTY = 300.0, 600.0, 0.2
"""The L2 penalties on the weights that all languages share, on each one's own, and on those of tokens."""
FOLDS = 3
COMMON_WORDS = 12_000
Encoded = tuple[list[list[int]], np.ndarray]


def language_of(each: Example) -> str:
    return CODES[each.corpus.removeprefix("brighter-")]


def felt(examples: Sequence[Example]) -> np.ndarray:
    """NaN where a language has no such label."""
    return np.stack([each.target[PLACES["fine"]] for each in examples])[:, [FINE.index(name) for name in FELT]]


def macro_f1(truth: np.ndarray, found: np.ndarray) -> float:
    asked = ~np.isnan(truth[0])
    return 100 * f1_score(truth[:, asked], found[:, asked], average="macro", zero_division=0)


def identifier(encoder: MultilingualEncoder) -> dict[str, np.ndarray]:
    """How often each language uses each token, from the frequencies of its words."""
    import wordfreq

    languages = sorted(wordfreq.available_languages("small"))
    uses = [Counter[int]() for _ in languages]
    for language, used in zip(languages, uses, strict=True):
        glue = "1" if language in ("zh", "ja") else ""  # With no space before it, a word has other tokens.
        for word, frequency in Counter(wordfreq.get_frequency_dict(language, "small")).most_common(COMMON_WORDS):
            for token in encoder.letter_tokens(glue + word):
                used[token] += frequency
    tokens = np.array(sorted(set().union(*uses)), np.int32)
    shares = np.zeros((len(tokens), len(languages)))
    for column, used in enumerate(uses):
        shares[np.searchsorted(tokens, list(used)), column] = np.array(list(used.values())) / used.total()
    levels = ((np.log(shares + 1e-30) - UNSEEN) / STEP).round().clip(0, 255).astype(np.uint8)
    return {"identifier_languages": np.array(languages), "identifier_tokens": tokens, "identifier_levels": levels}


def fit_head(examples: Sequence[Example], tokens: Sequence[list[int]], features: np.ndarray) -> dict[str, np.ndarray]:
    """Logistic regression. Each language's weights are the shared ones and a change of its own."""
    counts = Counter(token for each in tokens for token in set(each))
    listed = np.array(sorted(token for token, count in counts.items() if count > 1), np.int32)
    rows = {token: row for row, token in enumerate(listed.tolist())}
    bags = [[rows[token] for token in set(each) if token in rows] for each in tokens]
    flat = torch.tensor([row for bag in bags for row in bag])
    offsets = torch.tensor(np.cumsum([0, *map(len, bags[:-1])]))
    scales = torch.tensor([len(set(each)) ** -0.5 for each, bag in zip(tokens, bags, strict=True) for _ in bag])
    mean, deviation = features.mean(0), features.std(0)
    inputs = torch.from_numpy((features - mean) / deviation)
    languages = np.array([LANGUAGES.index(language_of(each)) for each in examples])
    members = [torch.from_numpy(np.flatnonzero(languages == index)) for index in range(len(LANGUAGES))]
    parts, order = [inputs[each] for each in members], torch.cat(members).argsort()
    wanted = torch.from_numpy(felt(examples))
    emotions = torch.from_numpy(np.stack([each.target[PLACES["emotion"]] for each in examples]))
    width = wanted.shape[1] + emotions.shape[1]
    shapes = ((inputs.shape[1], width), (len(LANGUAGES), inputs.shape[1], width), (len(listed), width))
    # Each is in units of its penalty, which also lets L-BFGS converge in few steps.
    raw = [torch.zeros(shape, requires_grad=True) for shape in shapes]
    units = [penalty**-0.5 for penalty in (SHARED_PENALTY, OWN_PENALTY, TOKEN_PENALTY)]
    biases = torch.zeros(len(LANGUAGES), width, requires_grad=True)
    optimizer = torch.optim.LBFGS([*raw, biases], max_iter=60, history_size=8, line_search_fn="strong_wolfe")

    def weights() -> tuple[torch.Tensor, torch.Tensor]:
        return raw[0] * units[0] + raw[1] * units[1], raw[2] * units[2]

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        dense, by_token = weights()
        logits = torch.cat([part @ dense[index] + biases[index] for index, part in enumerate(parts)])[order]
        logits = logits + functional.embedding_bag(flat, by_token, offsets, mode="sum", per_sample_weights=scales)
        each = functional.binary_cross_entropy_with_logits(
            logits[:, : len(FELT)], wanted.nan_to_num(), reduction="none"
        )
        total = each.sum() + functional.cross_entropy(logits[:, len(FELT) :], emotions, reduction="sum")
        total = total + sum(each.square().sum() for each in raw) / 2
        total.backward()
        return total

    optimizer.step(loss)
    dense, by_token = (each.detach().numpy() for each in weights())
    dense = (dense / deviation[:, None]).astype(np.float16)
    shifted = biases.detach().numpy() - mean @ dense.astype(np.float32)
    return {"weights": dense, "biases": shifted, "tokens": listed, "token_weights": by_token.astype(np.float16)}


def felt_logits(head: dict[str, np.ndarray], examples: Sequence[Example], encoded: Encoded) -> np.ndarray:
    rows = zip(examples, *encoded, strict=True)
    logits = [head_logits(head, values, tokens, LANGUAGES.index(language_of(each))) for each, tokens, values in rows]
    return np.array(logits)[:, : len(FELT)]


def fit_calibrated_head(examples: Sequence[Example], encoded: Encoded) -> dict[str, np.ndarray]:
    """With 0.5 as each label's best cut in each language, as judged on folds that were left out."""

    def part(chosen: np.ndarray) -> tuple[list[Example], list[list[int]], np.ndarray]:
        return [examples[row] for row in chosen], [encoded[0][row] for row in chosen], encoded[1][chosen]

    truth, folds = felt(examples), np.arange(len(examples)) % FOLDS
    logits = np.zeros_like(truth)
    for fold in range(FOLDS):
        left_out, tokens, features = part(np.flatnonzero(folds == fold))
        fitted = fit_head(*part(np.flatnonzero(folds != fold)))
        logits[folds == fold] = felt_logits(fitted, left_out, (tokens, features))
    head, shifts = fit_head(examples, *encoded), np.linspace(-0.5, 3, 36)
    for index, language in enumerate(LANGUAGES):
        rows = [language_of(each) == language for each in examples]
        found, present = 1 / (1 + np.exp(-5 * (logits[rows] + shifts[:, None, None]))), np.nan_to_num(truth[rows])
        smooth_f1 = (found * present).sum(1) / (found.sum(1) + present.sum(0) + 1e-9)
        head["biases"][index, : len(FELT)] += shifts[smooth_f1.argmax(0)]
    return head


def read_encoded(space: Workspace, encoder: MultilingualEncoder, split: str) -> tuple[list[Example], Encoded]:
    """No sentence of `test` stays."""
    held_out = {sentence_key(each.text) for each in brighter(space.data / "text", "test")}
    examples = [each for each in brighter(space.data / "text", split) if sentence_key(each.text) not in held_out]

    def encode() -> Encoded:
        tokens = [encoder.tokens(each.text) for each in examples]
        return tokens, np.stack([encoder.features(each) for each in tokens])

    return examples, space.cached(f"languages-{split}.features", encode)


@click.command()
@data_option
@work_option
@bundle_option
@click.option("--store", help="Where `models pull languages` put the encoder.")
def build(data: Path, work: Path, bundle: Path, store: str | None) -> None:
    """Fit the head on BRIGHTER, and print its macro-F1 on valid."""
    torch.set_num_threads(1)
    space, encoder = Workspace(data, work), MultilingualEncoder(store)
    head = fit_calibrated_head(*read_encoded(space, encoder, "train"))
    tables = space.cached("languages.identifier", lambda: identifier(encoder))
    np.savez_compressed(bundle / HEAD_FILE, allow_pickle=False, format=FORMAT, **head, **tables)
    valid, encoded = read_encoded(space, encoder, "valid")
    truth, found = felt(valid), felt_logits(head, valid, encoded) >= 0
    for language in LANGUAGES:
        rows = [language_of(each) == language for each in valid]
        click.echo(f"{language}: {macro_f1(truth[rows], found[rows]):.1f}")


if __name__ == "__main__":
    build()
