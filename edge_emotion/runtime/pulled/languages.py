"""The encoder for other languages: a multilingual MiniLM as it comes, converted to CTranslate2's INT8."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from edge_emotion.runtime.pulled.catalogue import Pullable
from edge_emotion.runtime.pulled.weights import Weights, read_tensors

TOKENIZER_FILE = "tokenizer.json"


def convert(files: Mapping[str, Path], folder: Path) -> None:
    from ctranslate2 import specs

    config = json.loads(files["config.json"].read_bytes())
    weights = Weights(read_tensors(files["model.safetensors"]))
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights.take("embeddings.word_embeddings.weight")
    # Every token is of the first type, so that type's row can go into the positions.
    first_type = weights.take("embeddings.token_type_embeddings.weight")[0]
    encoder.position_encodings.encodings = weights.take("embeddings.position_embeddings.weight") + first_type
    weights.fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{index}"
        attention = layer.self_attention
        weights.fill(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        weights.fill(attention.linear[1], f"{at}.attention.output.dense")
        weights.fill_norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        weights.fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        weights.fill(layer.ffn.linear_1, f"{at}.output.dense")
        weights.fill_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary([str(token) for token in range(config["vocab_size"])])  # It is given numbers.
    spec.config.unk_token = "3"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    shutil.copyfile(files[TOKENIZER_FILE], folder / TOKENIZER_FILE)


MODEL = Pullable(
    "languages",
    title="The multilingual MiniLM of Sentence Transformers (Apache-2.0), which reads six more languages",
    extra="languages",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files={
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    convert=convert,
    modules=("ctranslate2", "tokenizers"),
)
