"""python -m tools.scoring.replies: what `evaluate` cannot measure of the replies. It needs the pulled models."""

import re
import tempfile
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import av
import click
import numpy as np
import soxr

from edge_emotion.evaluation.corpora.dialogue_files import Exchange
from edge_emotion.evaluation.dialogues import chosen, replies_to, sentiment_of
from edge_emotion.events import Reply
from edge_emotion.replies.speaking.avatar import FRAME_RATE, MOUTH
from edge_emotion.replies.speaking.media import VIDEO_SAMPLE_RATE, mp4_file
from edge_emotion.replies.speaking.speech import SAMPLE_RATE, Voice, find_voice
from edge_emotion.replies.understanding.wording import normalize
from edge_emotion.settings import Settings
from tools.common.options import data_option

JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SPOKEN, FILMED, READ = 100, 20, 50

Answered = list[tuple[Exchange, Reply]]


def sentiment(answered: Answered) -> Iterator[str]:
    """By a model that we did not train, and that knows only positive and negative."""
    from transformers import pipeline

    judge = pipeline("text-classification", JUDGE)
    firsts = [(each, reply) for each, reply in answered if len(each.turns) == 1 and sentiment_of(each.label)]
    for name, texts in (("ours", [reply.reply for _, reply in firsts]), ("human", [each.human for each, _ in firsts])):
        verdicts = [verdict["label"].lower() for verdict in judge(texts, truncation=True)]
        share = np.mean(np.array(verdicts) == [sentiment_of(each.label) for each, _ in firsts])
        yield f"sentiment is the speaker's, by DistilBERT, {name}: {share:.1%} of {len(firsts)}"


def _spoken(answered: Answered, count: int) -> Iterator[tuple[Reply, np.ndarray]]:
    voice = Voice(find_voice(None, None))
    for _, reply in answered[:count]:
        yield reply, np.concatenate(list(voice.synthesize(reply.reply or "", reply.tone)))


def words_back(said: str, heard: str) -> tuple[int, int]:
    """How many of the words were heard, in their order, and of how many."""
    wanted, got = (re.sub(r"\balright\b", "all right", normalize(text)).split() for text in (said, heard))
    return sum(run.size for run in SequenceMatcher(None, wanted, got, False).get_matching_blocks()), len(wanted)


def heard(answered: Answered) -> Iterator[str]:
    from edge_emotion.perception.words.transcriber import Transcriber

    whisper = Transcriber()
    counts = [
        words_back(reply.reply or "", whisper.transcribe(soxr.resample(samples, SAMPLE_RATE, 16_000)) or "")
        for reply, samples in _spoken(answered, SPOKEN)
    ]
    right, words = np.sum(counts, axis=0)
    yield f"words that Whisper-tiny gets back: {right / words:.1%} of {words}, in {len(counts)} replies"


def mouth_and_loudness(video: Path) -> tuple[np.ndarray, np.ndarray]:
    """For each frame of the finished file: the pixels of the mouth's colour, and the RMS of its sound."""
    with av.open(str(video)) as file:
        pictures = (frame.to_ndarray(format="bgr24").astype(np.int16) for frame in file.decode(video=0))
        mouth = np.array([np.count_nonzero(np.abs(picture - MOUTH).max(axis=2) < 40) for picture in pictures])
    with av.open(str(video)) as file:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    step = VIDEO_SAMPLE_RATE // FRAME_RATE
    count = min(len(mouth), len(sound) // step)
    return mouth[:count], sound[: count * step].reshape(count, step).std(axis=1)


def lips(answered: Answered) -> Iterator[str]:
    together, late = [], []
    with tempfile.TemporaryDirectory() as folder:
        for reply, samples in _spoken(answered, FILMED):
            (Path(folder) / "reply.mp4").write_bytes(mp4_file(samples, reply.tone))
            mouth, loudness = mouth_and_loudness(Path(folder) / "reply.mp4")
            together.append(np.corrcoef(mouth, loudness)[0, 1])
            late.append(np.corrcoef(mouth[5:], loudness[:-5])[0, 1])
    yield f"mouth against loudness, {len(together)} videos: mean r {np.mean(together):.2f}, least {min(together):.2f}"
    yield f"the same with the sound a fifth of a second out: mean r {np.mean(late):.2f}"


def sample(answered: Answered) -> Iterator[str]:
    for each, reply in answered[:READ]:
        yield f"[{each.label}, turn {len(each.turns)}] {each.turns[-1]}\n    {reply.reply}"


PARTS = {part.__name__: part for part in (sentiment, heard, lips, sample)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@data_option
@click.option("--split", type=click.Choice(["valid", "test"]), default="valid", show_default=True)
@click.option("--limit", default=500, show_default=True, help="Dialogues of EmpatheticDialogues.")
def replies(parts: tuple[str, ...], data: Path, split: str, limit: int) -> None:
    """Score these parts, or all. Choose on valid; use test only to report."""
    dialogues = chosen(data / "text/empathetic_dialogues", split, limit)
    answered = [pair for each in dialogues for pair in zip(each.exchanges, replies_to(each, Settings()), strict=True)]
    for part in parts or PARTS:
        for line in PARTS[part](answered):
            click.echo(line)


if __name__ == "__main__":
    replies()
