"""The public models that the recipes start from or learn from, each pinned to one revision."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

REVISIONS = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
}


def pretrained_file(name: str, file: str) -> Path:
    return Path(hf_hub_download(name, file, revision=REVISIONS[name]))


def pretrained_weights(name: str) -> dict[str, torch.Tensor]:
    return load_file(pretrained_file(name, "model.safetensors"))
