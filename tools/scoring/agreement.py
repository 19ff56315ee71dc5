"""How often the back ends agree on the top label."""

from dataclasses import replace

from edge_emotion.api.analysis import Analyzer
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.corpora import Results
from tools.scoring.figures import Figures, share


def agreement(space: Workspace, settings: Settings, split: str) -> Figures:
    for manifest in ("faces/ferplus.csv", "faces/portraits.csv", "voices/emotion.csv"):
        rows, cropped = space.rows(manifest, split), "ferplus" in manifest
        tops = {
            name: Results.of(Analyzer(replace(settings, backend=name)), rows, cropped).top
            for name in ("onnxruntime", "litert", "openvino")
        }
        for name in ("litert", "openvino"):
            yield f"{manifest}, {name} agrees with onnxruntime", share(tops[name] == tops["onnxruntime"])
