"""python -m tools.demo.visit: a whole spoken visit in a virtual room. It needs the pulled models, and no device."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np
import soxr

from edge_emotion import EdgeEmotionError, Reply, synthesize
from edge_emotion.api.conversation import shared_voice
from edge_emotion.replies.speaking.speech import SAMPLE_RATE, find_voice
from edge_emotion.settings.environment import require
from tools.scoring.virtual_room import RATE, VirtualRoom, at_level, trimmed
from tools.voice.clips import read_sound

PHRASES = Path(__file__).parents[2] / "examples/kiosk_phrases.toml"
VISIT = (
    ("Good morning.", None),
    ("Where can I get a coffee?", None),
    ("Where are the toilets?", 1.5),
    ("Can you say that again?", None),
    ("I feel a little dizzy.", None),
    ("No, I am fine.", None),
    ("I can't find my daughter.", None),
    ("Oh, there she is. She is okay.", None),
    ("Thank you very much.", None),
)
"""Each line, and how many seconds into the last reply it interrupts, if it does."""
VISITOR_DB = -25.0
ECHO_DB = -35.0
NOISE_DB = -45.0
DELAY_SECONDS = 0.4
DEEPER = 0.9
PATIENCE_SECONDS = 3.0


def visitors_lines(store: str | None) -> list[np.ndarray]:
    """In the device's own voice, but deeper, and the same on every run."""
    file = find_voice(None, store)
    piper = require("piper", "reply")
    voice = piper.PiperVoice.load(file)
    manner = piper.SynthesisConfig(length_scale=DEEPER, noise_scale=0.0, noise_w_scale=0.0)
    lines = []
    for text, _ in VISIT:
        samples = np.concatenate([trimmed(chunk.audio_float_array) for chunk in voice.synthesize(text, manner)])
        lines.append(at_level(soxr.resample(samples, SAMPLE_RATE * DEEPER, RATE), VISITOR_DB))
    return lines


def play_visit(
    store: str | None, noise: np.ndarray | None, response: np.ndarray | None, seed: int = 0
) -> Iterator[tuple[str, bool, list[Reply]]]:
    """For each line: its text, whether the device was stopped for it, and the replies that came before the next."""
    # The kiosk's voice draws random numbers, and the runtime reads their seed as it loads a model.
    require("onnxruntime", "reply").set_seed(seed)
    shared_voice.cache_clear()
    room = VirtualRoom(partial(synthesize, store=store), response, ECHO_DB, DELAY_SECONDS, store=store, phrases=PHRASES)
    if noise is not None:
        room.add(at_level(np.resize(noise, 120 * RATE), NOISE_DB))
    room.run(2)
    interrupts = [*(seconds for _, seconds in VISIT[1:]), None]
    for (text, _), samples, next_interrupts in zip(VISIT, visitors_lines(store), interrupts, strict=True):
        start = room.time
        room.add(samples)
        room.run(len(samples) / RATE)
        for _ in range(round(10 * PATIENCE_SECONDS)):
            if room.of_type("reply", start):
                break
            room.run(0.1)
        if next_interrupts is None:
            room.run_until_silent()
        else:
            room.run(next_interrupts)
        yield text, bool(room.interruptions(start)), [reply for _, reply in room.of_type("reply", start)]
    room.recognizer.close()


@click.command()
@click.option("--noise", type=click.Path(exists=True), help="A recording of the place, such as a café.")
@click.option("--room", type=click.Path(exists=True), help="An impulse response, for the loudspeaker's echo.")
@click.option("--seed", default=0, show_default=True, help="Varies the kiosk's voice, and so its echo.")
def visit(noise: str | None, room: str | None, seed: int) -> None:
    """Print what a synthetic visitor says to the example kiosk, and what it answers."""
    place, response = (read_sound(file) if file else None for file in (noise, room))
    try:
        played = list(play_visit(None, place, response, seed))
    except EdgeEmotionError as error:
        raise click.ClickException(str(error)) from None
    for text, stopped, replies in played:
        click.echo(f"visitor  {text}{'  [the kiosk stops]' if stopped else ''}")
        for reply in replies:
            click.echo(f"kiosk    {reply.reply}{f'  [{reply.reason}]' if reply.reason else ''}")


if __name__ == "__main__":
    visit()
