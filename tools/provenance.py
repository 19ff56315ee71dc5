"""What a bundle's manifest records of how each model was made: the code, the command and the data."""

import subprocess
from pathlib import Path
from typing import Any

from tools.common.workspace import Workspace

UNCHECKED = "terms not checked"
FACES = {
    "faces/ferplus.csv": "FER+: votes MIT, pictures from the web",
    "faces/portraits.csv": "Apache-2.0",
}
SCENES = {
    "scenes/wider": "WIDER FACE: CC BY-NC-ND",
    "scenes/masks": UNCHECKED,
    "scenes/video_frames": "YouTube Faces: research use",
    "scenes/objects": "ImageNet: research use",
}
GENKI = {"photos/genki.csv": "GENKI-4K: to be cited"}
NOT_FACES = {"scenes/rooms": UNCHECKED, "photos/animals.csv": "ImageNet: research use"}
TALKING = {"talking/ravdess": "CC BY-NC-SA"}
SOUNDS = {
    "voices/ravdess": "CC BY-NC-SA",
    "voices/tess": "CC BY-NC-ND",
    "voices/emodb": "free with credit",
    "voices/nemo": "CC BY-NC-SA",
    "voices/ased": "no licence stated",
    "voices/read.csv": "LibriSpeech: CC BY",
    "voices/noise.csv": "by clip, public domain to CC BY-SA",
    "voices/rooms": "public domain, CC BY, CC BY-SA",
    "speech/cremad": "ODbL",
    "speech/ysed": "CC BY, by a catalogue",
    "speech/banglaser": "CC BY, by a catalogue",
    "speech/emospeech": "CC BY-NC-SA",
    "speech/emotiontts": "CC BY-NC-SA",
    "speech/plain.csv": "speechocean762: free; Speech Accent Archive: CC BY-NC-SA, not checked; LibriSpeech: CC BY",
    "speech/bursts.csv": "EmoGator: Apache-2.0",
    "speech/music.csv": "by piece, public domain to CC BY-NC",
    "everyday/avspeech": "AVSpeech: CC BY",
    "everyday/coraa": "no licence stated",
    "everyday/places.csv": "Pixabay's licence or CC0",
}
TEXTS = {
    "text/goemotions": "Apache-2.0",
    "text/meld": "GPL-3.0",
    "text/dailydialog": "CC BY-NC-SA",
    "text/emobank": "CC BY-SA",
    "text/isear": UNCHECKED,
    "text/empathetic_dialogues": "CC BY-NC",
    "text/empathetic_intents": "CC BY-NC",
    "text/sst5": UNCHECKED,
    "text/tweeteval": UNCHECKED,
    "text/brighter": "CC BY",
    "service/airline.csv": "CC BY-NC-SA",
    "service/requests.csv": "CLINC150: CC BY",
    "service/sarcasm.csv": "iSarcasmEval: MIT",
}
DATA = {
    "detector": FACES | SCENES | NOT_FACES,
    "landmarks": FACES | SCENES | GENKI | NOT_FACES,
    "expression": FACES | SCENES | GENKI | TALKING,
    "units": FACES,
    "gate": SOUNDS,
    "voice": SOUNDS,
    "fusion": FACES | SCENES | GENKI | TALKING | SOUNDS,
    "text": TEXTS,
}
"""For each model, the public sets that it may learn from, by their place in the data folder, with their terms."""


def current_commit() -> str:
    """The checkout's commit, marked if it has changes; `unknown` outside a checkout."""
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True, check=False)
    return done.stdout.strip() or "unknown"


def provenance(space: Workspace, name: str, commit: str, command: str) -> dict[str, Any]:
    """Only the sets that the data folder holds are listed. It cannot know the terms of data of one's own."""
    held = {place: terms for place, terms in DATA[name].items() if (space.data / place).exists()}
    data = {place: terms for place, terms in held.items() if Path(place).name != space.leave_out}
    return {"commit": commit, "command": command, "seed": space.seed, "effort": space.effort, "data": data}
