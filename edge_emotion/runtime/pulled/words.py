"""The transcriber: Whisper, converted to CTranslate2's INT8 with numpy alone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edge_emotion.runtime.pulled.catalogue import Pullable
from edge_emotion.runtime.pulled.weights import Weights, read_tensors


def convert(files: Mapping[str, Path], folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    config, generation, tokenizer = (
        json.loads(files[f"{name}.json"].read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    weights = _WhisperWeights(read_tensors(files["model.safetensors"]))
    spec = WhisperSpec(
        *(config[f"{part}_{key}"] for part in ("encoder", "decoder") for key in ("layers", "attention_heads"))
    )
    weights.fill(spec.encoder.conv1, "model.encoder.conv1")
    weights.fill(spec.encoder.conv2, "model.encoder.conv2")
    weights.fill_stack(spec.encoder, "model.encoder")
    weights.fill_stack(spec.decoder, "model.decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights.take("model.decoder.embed_tokens.weight")

    ids = {**tokenizer["model"]["vocab"], **{token["content"]: token["id"] for token in tokenizer["added_tokens"]}}
    spec.register_vocabulary(sorted(ids, key=ids.__getitem__))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))


class _WhisperWeights(Weights):
    def fill_attention(self, attention: Any, name: str, *groups: str) -> None:
        for linear, group in zip(attention.linear, groups, strict=True):
            self.fill(linear, *(f"{name}.{part}_proj" for part in group.split()))
        self.fill_norm(attention.layer_norm, f"{name}_layer_norm")

    def fill_stack(self, stack: Any, name: str) -> None:
        stack.position_encodings.encodings = self.take(f"{name}.embed_positions.weight")
        self.fill_norm(stack.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(stack.layer):
            at = f"{name}.layers.{index}"
            self.fill_attention(layer.self_attention, f"{at}.self_attn", "q k v", "out")
            if hasattr(layer, "attention"):
                self.fill_attention(layer.attention, f"{at}.encoder_attn", "q", "k v", "out")
            self.fill(layer.ffn.linear_0, f"{at}.fc1")
            self.fill(layer.ffn.linear_1, f"{at}.fc2")
            self.fill_norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")


MODEL = Pullable(
    "words",
    title="Whisper-tiny by OpenAI (Apache-2.0), the transcriber",
    extra="words",
    repository="openai/whisper-tiny",
    revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    files={
        "config.json": "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
        "generation_config.json": "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
        "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
        "model.safetensors": "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    },
    convert=convert,
    modules=("ctranslate2",),
)
