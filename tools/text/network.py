"""The text model: a MiniLM with one output for all the heads, and the ways to make it smaller."""

import json
from collections import Counter
from collections.abc import Callable, Iterable

import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.words.heads import PLACES, WIDTH
from edge_emotion.perception.words.tokenizer import MAX_TOKENS, PAD, SPECIAL, Tokenizer, words_of
from tools.common.pretrained import pretrained_file, pretrained_weights

HIDDEN, ATTENTION_HEADS = 384, 12


class _Layer(nn.Module):
    def __init__(self, inner: int) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(HIDDEN, 3 * HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.widen, self.narrow = nn.Linear(HIDDEN, inner), nn.Linear(inner, HIDDEN)
        self.first_norm, self.second_norm = nn.LayerNorm(HIDDEN, 1e-12), nn.LayerNorm(HIDDEN, 1e-12)

    def forward(self, hidden: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        batch, size = hidden.shape[0] if mask is not None else 1, HIDDEN // ATTENTION_HEADS
        query, key, value = (
            self.qkv(hidden).reshape(batch, -1, 3 * ATTENTION_HEADS, size).transpose(1, 2).split(ATTENTION_HEADS, 1)
        )
        heard = functional.scaled_dot_product_attention(query, key, value, mask, scale=size**-0.5)
        hidden = self.first_norm(hidden + self.mix(heard.transpose(1, 2).reshape(batch, -1, HIDDEN)))
        return self.second_norm(hidden + self.narrow(functional.gelu(self.widen(hidden))))


class Text(nn.Module):
    def __init__(self, pieces: int, layers: int, inner: int) -> None:
        super().__init__()
        self.pieces: nn.Module = nn.Embedding(pieces, HIDDEN)
        self.places, self.parts = nn.Parameter(torch.zeros(MAX_TOKENS, HIDDEN)), nn.Parameter(torch.zeros(2, HIDDEN))
        self.norm, self.layers = nn.LayerNorm(HIDDEN, 1e-12), nn.ModuleList(_Layer(inner) for _ in range(layers))
        self.head = nn.Sequential(nn.Linear(HIDDEN, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, WIDTH))

    def forward(self, windows: torch.Tensor, padded: bool = False) -> torch.Tensor:
        """From (batch, 2, length), as the tokenizer makes them. Only a `padded` batch may hold several."""
        tokens, context = windows[:, 0], windows[:, 1, :, None].float()
        parts = self.parts[0] + context * (self.parts[1] - self.parts[0])
        hidden = self.norm(self.pieces(tokens) + self.places[: tokens.shape[1]] + parts)
        for layer in self.layers:
            hidden = layer(hidden, (tokens != PAD)[:, None, None] if padded else None)
        own = (1 - context) * (tokens != PAD)[..., None] if padded else 1 - context
        return self.head((hidden * own).sum(1) / own.sum(1))


def _all_pieces(pretrained: str) -> dict[str, int]:
    """Each piece in our spelling, with its row. A SentencePiece vocabulary marks beginnings, not continuations."""
    vocabulary = json.loads(pretrained_file(pretrained, "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    if isinstance(vocabulary, dict):
        return {**{name: vocabulary[name] for name in SPECIAL}, **vocabulary}
    rows = dict(zip(SPECIAL, (1, 3, 0, 2), strict=True))
    for row, (piece, _) in list(enumerate(vocabulary))[4:]:
        rows[piece[1:] if piece[0] == "\u2581" else f"##{piece}"] = row
    alone = {piece[2:]: row for piece, row in rows.items() if len(piece) == 3 and piece[:2] == "##"}
    return {**rows, **{piece: row for piece, row in alone.items() if piece not in rows}}


def choose_vocabulary(pretrained: str, texts: Iterable[str], size: int) -> list[str]:
    """The letters and marks that spell any word, then the pieces that the texts use most."""
    pieces = [piece for piece in _all_pieces(pretrained) if piece.split() == [piece] == piece.splitlines()]
    tokenizer, used = Tokenizer(pieces), Counter[int]()
    for word, count in Counter(word for text in texts for word in words_of(text)).items():
        used.update(dict.fromkeys(tokenizer.pieces(word), count))
    spelling = [len(piece.removeprefix("##")) == 1 and piece.isascii() for piece in pieces]
    ranked = sorted(range(len(SPECIAL), len(pieces)), key=lambda index: (not spelling[index], -used[index]))
    return [*SPECIAL, *(pieces[index] for index in sorted(ranked[: size - len(SPECIAL)]))]


@torch.no_grad()
def from_pretrained(pretrained: str, vocabulary: list[str]) -> Text:
    weights = pretrained_weights(pretrained)
    rows = _all_pieces(pretrained)
    layers = sum(name.endswith("query.weight") for name in weights)
    state = {
        "pieces.weight": weights["embeddings.word_embeddings.weight"][[rows[piece] for piece in vocabulary]],
        "places": weights["embeddings.position_embeddings.weight"][:MAX_TOKENS],
        "parts": weights["embeddings.token_type_embeddings.weight"],
    }
    names = {"mix": "attention.output.dense", "first_norm": "attention.output.LayerNorm"}
    names |= {"widen": "intermediate.dense", "narrow": "output.dense", "second_norm": "output.LayerNorm"}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for index in range(layers):
            ours, theirs = f"layers.{index}", f"encoder.layer.{index}"
            three = [weights[f"{theirs}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            state[f"{ours}.qkv.{kind}"] = torch.cat(three)
            state |= {f"{ours}.{name}.{kind}": weights[f"{theirs}.{source}.{kind}"] for name, source in names.items()}
    model = Text(len(vocabulary), layers, len(state["layers.0.widen.bias"]))
    model.load_state_dict(state, strict=False)
    model.state_dict()["head.2.bias"][PLACES["fine"]] = -3
    return model


def keep_pieces(model: Text, vocabulary: list[str], kept: list[str]) -> None:
    rows = {piece: row for row, piece in enumerate(vocabulary)}
    table = model.state_dict()["pieces.weight"][[rows[piece] for piece in kept]]
    model.pieces = nn.Embedding.from_pretrained(table, freeze=False)


@torch.no_grad()
def prune(model: Text, run: Callable[[], object], inner: int) -> None:
    """Keep the feed-forward units that vary most while `run` runs the model. The others' mean goes into the bias."""
    seen: dict[nn.Module, list[torch.Tensor]] = {
        layer.narrow: [] for layer in model.modules() if isinstance(layer, _Layer)
    }
    hooks = [each.register_forward_pre_hook(lambda at, inputs: seen[at].append(inputs[0][0])) for each in seen]
    run()
    for hook in hooks:
        hook.remove()
    for layer in (each for each in model.modules() if isinstance(each, _Layer)):
        active = torch.cat(seen[layer.narrow])
        order = (active.std(0) * layer.narrow.weight.norm(dim=0)).argsort(descending=True)
        kept, cut = order[:inner], order[inner:]
        layer.narrow.bias.add_(layer.narrow.weight[:, cut] @ active[:, cut].mean(0))
        layer.narrow.weight = nn.Parameter(layer.narrow.weight[:, kept])
        layer.widen.weight, layer.widen.bias = (nn.Parameter(x[kept]) for x in (layer.widen.weight, layer.widen.bias))
