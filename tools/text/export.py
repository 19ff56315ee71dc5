"""The text model into a bundle: INT8 weights, activations quantized as they come, and its calibration."""

import copy
import hashlib
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from onnxruntime import quantization
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.metrics import f1_score
from torch import nn

from edge_emotion.evidence import softmax
from edge_emotion.perception import specs
from edge_emotion.perception.words.heads import FINE, PLACES, SERVICE
from edge_emotion.perception.words.reader import KNOWN_TEXT, WordsReader
from edge_emotion.runtime.bundle import Bundle
from tools.common.export import write_entry
from tools.common.workspace import Workspace
from tools.text.corpora import brighter, goemotions, isear, meld
from tools.text.lines import held_out_lines
from tools.text.network import Text
from tools.text.service import airline, read_service
from tools.text.spelling import real_words

log = logging.getLogger(__name__)
OPSET = 17
"""The first with layer normalization as one operator."""
FALSE_ALARMS = 0.002
"""The share of ordinary talk in `valid` on which the crisis head may fire."""


class _PackedRows(nn.Module):
    """A table in 8 bits, with a scale for each row."""

    def __init__(self, table: torch.Tensor) -> None:
        super().__init__()
        self.scales = nn.Buffer(table.abs().amax(1, True) / 127 + 1e-12)
        self.levels = nn.Buffer((table / self.scales).round().to(torch.int8))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return nn.functional.embedding(tokens, self.levels).float() * nn.functional.embedding(tokens, self.scales)


def _write_model(model: Text, file: Path) -> None:
    model = copy.deepcopy(model).eval()
    model.pieces = _PackedRows(model.state_dict()["pieces.weight"])
    model.places = _PackedRows(model.state_dict()["places.weight"])
    logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        draft, window = Path(folder) / file.name, torch.zeros((1, 2, 9), dtype=torch.int32)
        names = {
            "input_names": ["input"],
            "output_names": [*specs.TEXT.outputs],
            "dynamic_axes": {"input": {2: "length"}},
        }
        torch.onnx.export(model, (window,), draft, opset_version=OPSET, dynamo=False, **names)  # type: ignore[arg-type]
        # With 7-bit weights, the 8-bit products cannot saturate on x86 without VNNI.
        quantization.quantize_dynamic(draft, file, ["MatMul"], per_channel=True, reduce_range=True)


def fit_fine_bias(logits: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each label, the shift that makes 0.5 its best cut. F1 is smoothed, as rare labels have few examples."""
    shifts, said = np.linspace(-0.5, 2.5, 31), ~np.isnan(truth)
    found = said / (1 + np.exp(-2.5 * (logits + shifts[:, None, None])))
    present = np.nan_to_num(truth)
    f1 = 2 * (found * present).sum(1) / (found.sum(1) + present.sum(0) + 1e-9)
    trust = present.sum(0) / (present.sum(0) + 30)
    return trust * shifts[f1.argmax(0)] + (1 - trust) * shifts[f1.mean(1).argmax()]


def _service_thresholds(space: Workspace, reader: WordsReader) -> dict[str, float]:
    """The complaint's best cut, and the lowest at which ordinary talk and figures of speech hardly raise an alarm."""

    def scores(head: str, texts: Sequence[str]) -> np.ndarray:
        return expit([reader.logits(text)[PLACES[head]].item() for text in texts])

    messages = list(airline(space.data, "valid"))
    truth = [each.target[PLACES["complaint"]].item() > 0.5 for each in messages]
    complaints, cuts = scores("complaint", [each.text for each in messages]), np.linspace(0.2, 0.8, 25)
    f1 = np.convolve([f1_score(truth, complaints >= cut, average="macro") for cut in cuts], np.ones(5), "same")
    ordinary = scores("crisis", [each.text for each in read_service(space.data, "valid")])
    figures = scores("crisis", held_out_lines("valid")["figure"])
    crisis = np.clip(max(np.quantile(ordinary, 1 - FALSE_ALARMS), np.quantile(figures, 0.9)), 0.25, 0.8)
    return {"complaint_threshold": round(cuts[f1.argmax()].item(), 3), "crisis_threshold": round(crisis.item(), 3)}


def export(space: Workspace, bundle: Path, model: Text, vocabulary: list[str], languages: Sequence[str]) -> None:
    files = {"onnx": bundle / "text.int8.onnx", "vocabulary": bundle / "text.vocabulary.txt"}
    files["real_words"] = bundle / "text.real_words.txt"
    _write_model(model, files["onnx"])
    files["real_words"].write_text("\n".join(real_words(vocabulary)) + "\n", "utf-8")
    files["vocabulary"].write_text("\n".join(vocabulary) + "\n", "utf-8")
    listed = {kind: {"path": f.name, "sha256": hashlib.sha256(f.read_bytes()).hexdigest()} for kind, f in files.items()}
    calibration = {"temperature": 1.0, "fine_bias": [0.0] * len(FINE)}
    calibration |= {f"{name}_threshold": 0.5 for name in SERVICE}
    write_entry(
        bundle,
        specs.TEXT.name,
        files=listed,
        input_shape=[1, 2, 0],
        outputs=list(specs.TEXT.outputs),
        preprocessing=dict(specs.TEXT.preprocessing),
        languages=list(languages),
        calibration=calibration,
    )
    reader, readers = WordsReader(Bundle(str(bundle))), (goemotions, meld, isear, *[brighter] * (len(languages) > 1))
    valid = [each for read in readers for each in read(space.data / "text", "valid")]
    logits = np.stack([reader.logits(each.text, each.context) for each in valid])
    targets = np.stack([each.target for each in valid])
    emotions = np.nan_to_num(targets[:, PLACES["emotion"]])

    def log_loss(temperature: float) -> float:
        return -(emotions * np.log(softmax(logits[:, PLACES["emotion"]] / temperature))).sum()

    calibration["temperature"] = round(float(minimize_scalar(log_loss, bounds=(0.4, 4), method="bounded").x), 3)
    calibration["fine_bias"] = fit_fine_bias(logits[:, PLACES["fine"]], targets[:, PLACES["fine"]]).round(2).tolist()
    calibration |= _service_thresholds(space, reader)
    known = reader.logits(KNOWN_TEXT)[: PLACES["fine"].stop].round(2).tolist()
    write_entry(bundle, specs.TEXT.name, calibration=calibration, known_answer=known)
    log.info(
        "text: %.1f MB, temperature %s", sum(f.stat().st_size for f in files.values()) / 1e6, calibration["temperature"]
    )
