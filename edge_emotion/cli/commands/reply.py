"""`edge-emotion reply`"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.options import overwrite_option, setting_options, settings_from
from edge_emotion.errors import InputError
from edge_emotion.events import LABELS, Reply
from edge_emotion.outputs import kinds
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.outputs.saving import PendingFile
from edge_emotion.settings import REPLY_SETTINGS, Settings
from edge_emotion.settings.text_files import decode_argument, read_lines

if TYPE_CHECKING:
    from edge_emotion.replies.speaking.speech import Voice

_FILE = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option(
    "--history",
    "--context",
    metavar="TURN",
    multiple=True,
    help="An earlier turn. Repeat it, oldest first. Turns alternate, and the last is the listener's.",
)
@click.option(
    "--emotion", "--seen", type=click.Choice(LABELS, case_sensitive=False), help="What the face or the voice showed."
)
@click.option("--speak", is_flag=True, help="Say it aloud. Needs the reply extra and `models pull speech`.")
@click.option("--audio", metavar="FILE.wav", type=_FILE, help="Write the speech to this file.")
@click.option("--video", metavar="FILE.mp4", type=_FILE, help="Write a drawn face that speaks it to this file.")
@overwrite_option
@setting_options("format", "backend", "threads", "models", "store", "privacy", "strict", *REPLY_SETTINGS)
def reply(
    words: tuple[str, ...],
    history: tuple[str, ...],
    emotion: str | None,
    speak: bool,
    audio: Path | None,
    video: Path | None,
    overwrite: bool,
    config: str | None,
    **flags: Any,
) -> None:
    """Answer with empathy, and show the chain behind it: emotion, event, cause and goal.

    With no TEXT, each line of standard input is the next turn of one conversation.

    \b
    edge-emotion reply "My dog died last night"
    edge-emotion reply "I want a refund"
    edge-emotion reply "I'm fine" --emotion sad --speak
    edge-emotion reply "I got the job!" --audio reply.wav --video reply.mp4
    """
    from edge_emotion.api.conversation import replier_for
    from edge_emotion.perception.words.reader import MAX_CHARACTERS

    settings = settings_from(config, flags)
    _check_usage(settings, piped := words in ((), ("-",)), audio, video)
    spoken = None
    audio_file = _pending(audio, overwrite)
    video_file = _pending(video, overwrite)
    if speak or audio or video:
        from edge_emotion.replies.speaking import speech

        spoken = speech.Voice(speech.find_voice(settings.voice, settings.store))
    _lock(settings, speak)
    replier = replier_for(settings, map(decode_argument, history))
    failed = False
    reported_fault = None
    if piped and sys.stdin.isatty():
        click.echo("Type a turn on each line. Ctrl-D ends.", err=True)
    for turn in read_lines(sys.stdin.buffer, MAX_CHARACTERS) if piped else [decode_argument(" ".join(words))]:  # type: ignore[arg-type]
        try:
            answer = replier.reply(turn, emotion)
        except InputError as error:  # The next line may be sound.
            click.echo(f"Error: {error}", err=True)
            failed = True
            continue
        if replier.writer_fault not in (None, reported_fault):
            click.echo(printable(str(replier.writer_fault)), err=True)
        reported_fault = replier.writer_fault
        write_line(answer.to_dict()) if settings.format == "jsonl" else _show(answer)
        if spoken:
            _voice(spoken, answer, settings, speak, audio_file, video_file)
    sys.exit(1 if failed else 0)


def _pending(file: Path | None, overwrite: bool) -> PendingFile | None:
    if file is None:
        return None
    return click.get_current_context().with_resource(PendingFile(str(file), kinds.SPOKEN_REPLY, (), overwrite))


def _voice(
    voice: "Voice", answer: Reply, settings: Settings, speak: bool, audio: PendingFile | None, video: PendingFile | None
) -> None:
    from edge_emotion.replies.speaking import media
    from edge_emotion.replies.speaking.loudspeaker import Loudspeaker

    sentences: Iterable[Any] = voice.synthesize(answer.reply or "", answer.tone, answer.slow)
    if audio or video:
        sentences = [samples := media.joined(sentences)]
        if audio:
            audio.save(kinds.stamped_wav(media.wav_file(samples), kinds.SPOKEN_REPLY))
        if video:
            video.save(media.mp4_file(samples, answer.tone) + kinds.mp4_stamp(kinds.SPOKEN_REPLY))
    if speak:
        Loudspeaker(settings.loudspeaker).play(sentences)


def _check_usage(settings: Settings, piped: bool, audio: Path | None, video: Path | None) -> None:
    if settings.privacy == "aggregate":
        raise click.UsageError("A reply is to one person, which privacy mode aggregate forbids. Pass --privacy local.")
    if piped and sys.stdin is None:
        raise click.UsageError("There is no text, and standard input is closed. Give the text as an argument.")
    if piped and (audio or video):
        raise click.UsageError("--audio and --video hold one reply. Give TEXT as an argument.")
    for flag, file, ending in (("--audio", audio, ".wav"), ("--video", video, ".mp4")):
        if file and file.suffix.lower() != ending:
            raise click.UsageError(f"{flag} writes a {ending} file, and {printable(str(file))} is none. Rename it.")


def _lock(settings: Settings, speak: bool) -> None:
    from edge_emotion.outputs.events import warn
    from edge_emotion.privacy.policy import enforce
    from edge_emotion.runtime.backends import open_backend

    open_backend("onnxruntime")  # Imported before the lock-down; its threads start after.
    warn(enforce(settings, devices=False, speaks=speak))


def _show(answer: Reply) -> None:
    emotion = " ".join(filter(None, (answer.emotion, answer.situation and f"({answer.situation})")))
    for name, value in {"emotion": emotion, "event": answer.event, "cause": answer.cause, "goal": answer.goal}.items():
        click.echo(click.style(f"{name:<9}", dim=True) + printable(value or "-"))
    for name, value in {"topic": answer.topic, "reason": answer.reason}.items():
        if value:
            click.echo(click.style(f"{name:<9}", dim=True) + printable(value))
    click.echo(click.style("reply    ", dim=True) + click.style(printable(answer.reply or ""), bold=True))
