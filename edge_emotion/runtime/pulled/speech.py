"""The voice that speaks replies."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from edge_emotion.runtime.pulled.catalogue import Pullable

VOICE_FILE = "voice.onnx"
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def convert(files: Mapping[str, Path], folder: Path) -> None:
    for ending in ("", ".json"):
        shutil.copyfile(files[_VOICE + ending], folder / (VOICE_FILE + ending))


MODEL = Pullable(
    "speech",
    title="Piper's en_US-ljspeech-medium voice (MIT, from public-domain recordings), which speaks replies",
    extra="reply",
    repository="rhasspy/piper-voices",
    revision="787e2bde51f316fdd6727dbe37b765f37c766413",
    files={
        _VOICE: "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        f"{_VOICE}.json": "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
    },
    convert=convert,
    modules=("piper",),
)
