"""The text model: a MiniLM that gives all the heads and an embedding, and the ways to make it smaller."""

import json
from collections import Counter
from collections.abc import Callable, Iterable

import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.words.heads import EMBEDDING_SIZE, PLACES, SERVICE, WIDTH
from edge_emotion.perception.words.tokenizer import MAX_TOKENS, SPECIAL, Tokenizer, words_of
from tools.common.pretrained import pretrained_file, pretrained_weights

HIDDEN, ATTENTION_HEADS = 384, 12
TAPS = (1, -1)
"""The layers from which the embedding is made. The last one alone has traded too much of the topic for the emotion."""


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
        self.places: nn.Module = nn.Embedding(MAX_TOKENS, HIDDEN)
        self.parts = nn.Parameter(torch.zeros(2, HIDDEN))
        self.norm = nn.LayerNorm(HIDDEN, 1e-12)
        self.layers = nn.ModuleList(_Layer(inner) for _ in range(layers))
        self.head = nn.Sequential(nn.Linear(HIDDEN, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, WIDTH))
        self.embed = nn.Linear(len(TAPS) * HIDDEN, EMBEDDING_SIZE)
        self.service = nn.Linear(len(TAPS) * HIDDEN, len(SERVICE), bias=False).requires_grad_(False)
        """Lets the service heads, which come last, see the topic too. `refitting` sets it."""
        nn.init.zeros_(self.service.weight)

    def forward(self, window: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The heads and the embedding of one window, (1, 2, length), as the tokenizer makes it."""
        tokens, context = window[:, 0], window[:, 1, :, None].float()
        states = self._states(tokens, torch.arange(tokens.shape[1]), context, None)
        return self.outputs((states * (1 - context)).sum(1) / (1 - context).sum(1))

    def pooled(self, rows: torch.Tensor) -> torch.Tensor:
        """The mean of the tapped layers over each text of a batch that `windows.packed` made."""
        tokens, context, places, owners = rows.unbind(1)
        states = self._states(
            tokens, places, context[..., None].float(), owners[:, None, None] == owners[:, None, :, None]
        )
        texts = torch.arange(int(owners.max()) + 1, device=rows.device)
        own = ((owners.flatten() == texts[:, None]) & (context.flatten() == 0)).float()
        return (own @ states.flatten(0, 1)).float() / own.sum(1, True)

    def outputs(self, pooled: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        others, service = self.head(pooled[:, -HIDDEN:]).split([WIDTH - len(SERVICE), len(SERVICE)], 1)
        return torch.cat([others, service + self.service(pooled)], 1), self.embed(pooled)

    def _states(
        self, tokens: torch.Tensor, places: torch.Tensor, context: torch.Tensor, mask: torch.Tensor | None
    ) -> torch.Tensor:
        parts = self.parts[0] + context * (self.parts[1] - self.parts[0])
        hidden = self.norm(self.pieces(tokens) + self.places(places) + parts)
        states = []
        for layer in self.layers:
            hidden = layer(hidden, mask)
            states.append(hidden)
        return torch.cat([states[index] for index in TAPS], 2)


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
        "places.weight": weights["embeddings.position_embeddings.weight"][:MAX_TOKENS],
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


def change_pieces(model: Text, pretrained: str, vocabulary: list[str], wanted: list[str]) -> None:
    """A piece that the model has keeps its row, and a new one starts from the pretrained model's."""
    rows, original = _all_pieces(pretrained), pretrained_weights(pretrained)["embeddings.word_embeddings.weight"]
    tuned = dict(zip(vocabulary, model.state_dict()["pieces.weight"].cpu(), strict=True))
    table = torch.stack([tuned.get(piece, original[rows[piece]]) for piece in wanted])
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


@torch.no_grad()
def move_back(model: Text, original: Text, share: float) -> None:
    """Take the encoder this share of the way back to the pretrained weights, from which it was pruned and tuned."""
    wanted = original.state_dict()
    for index in range(len(model.layers)):
        name = f"layers.{index}"
        ours, theirs = (functional.normalize(x[f"{name}.widen.weight"]) for x in (model.state_dict(), wanted))
        units = (ours @ theirs.T).argmax(1)  # Each unit is still most like the one that it was.
        for kind in ("weight", "bias"):
            wanted[f"{name}.widen.{kind}"] = wanted[f"{name}.widen.{kind}"][units]
        wanted[f"{name}.narrow.weight"] = wanted[f"{name}.narrow.weight"][:, units]
        del wanted[f"{name}.narrow.bias"]  # It holds the mean of the units that were cut.
    for name, value in model.state_dict().items():
        if name in wanted and not name.startswith(("head.", "embed.", "service.")):
            value.lerp_(wanted[name], share)
