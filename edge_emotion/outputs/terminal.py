"""The live view, and summaries, for a person at a terminal."""

from collections import deque

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from edge_emotion.channels import CHANNELS, NONVERBAL
from edge_emotion.events import (
    LABELS,
    Aggregate,
    Attention,
    Change,
    Engagement,
    Enter,
    Event,
    Gesture,
    Head,
    Leave,
    Mood,
    Person,
    Reading,
    Sound,
    Status,
    Summary,
    Transcript,
    Utterance,
)
from edge_emotion.outputs.escaping import printable

COLOURS = dict(zip(LABELS, ("white", "green", "blue", "red", "magenta", "yellow", "cyan"), strict=True))
CARD_WIDTH = 40
CARD_HEIGHT = 12
QUIETEST_DB = -70
SAID_SECONDS = 8.0
MAX_LISTED_SOUNDS = 5
MAX_LISTED_PEOPLE = 12
DID = {"nod": "nodded", "shake": "shook their head", "laugh": "laughed", "cry": "cried", "sigh": "sighed"}


def _bar(share: float, width: int, style: str, plain: bool) -> Text:
    filled = round(min(max(share, 0), 1) * width)
    return Text.assemble((("#" if plain else "█") * filled, style), (("." if plain else "·") * (width - filled), "dim"))


def _verdict(result: Person | Summary) -> Text:
    if result.label is None:
        return Text(f"no label: {(result.reason or '').replace('_', ' ')}", "dim")
    return Text(f"{result.label} {result.confidence:.0%}", f"bold {COLOURS[result.label]}")


def _channels(result: Person | Summary, names: tuple[str, ...] = tuple(CHANNELS)) -> Text:
    heard = [(name, channel) for name in names if (channel := getattr(result, name))]
    text = Text(", ".join(f"{name} {channel.label or 'unsure'}" for name, channel in heard))
    return text.append(" (conflict)", "bold red") if result.conflict else text


def _doing(person: Person, upset: bool) -> str:
    if person.scenery:
        return "scenery"
    states = {"unseen": not person.box, "facing": person.facing, "speaking": person.speaking, "upset": upset}
    return " ".join(word for word, holds in states.items() if holds)


def _pose(head: Head) -> str:
    return f"yaw {round(head.yaw):+}  pitch {round(head.pitch):+}  roll {round(head.roll):+}"


def _card(person: Person, upset: bool, plain: bool) -> Panel:
    rows = []
    for label in LABELS:
        score = person.scores[label] if person.scores else 0.0
        name = Text(f"{label:<9}", "bold" if label == person.label else "")
        rows.append(name + _bar(score, CARD_WIDTH - 18, COLOURS[label], plain) + f" {score:4.0%}")
    dimensions = f"valence {person.valence:+.2f}  arousal {person.arousal:+.2f}" if person.scores else ""
    body = Text("\n", no_wrap=True, overflow="crop").join(
        [*rows, Text(dimensions), Text(_pose(person.head) if person.head else ""), _channels(person, NONVERBAL)]
    )
    title = Text(f"{person.id}  ", "bold") + _verdict(person)
    said = f"words {person.words.label or 'unsure'}" if person.words else ""
    below = ", ".join(filter(None, [said, _doing(person, upset)]))
    return Panel(body, title=title, title_align="left", subtitle=below or None, width=CARD_WIDTH)


def _emptiness(reading: Reading | None) -> str:
    """An empty room is claimed only for the picture and the sound that there are."""
    sees = reading is not None and reading.frame_rate is not None
    hears = reading is not None and reading.level_db is not None
    if sees:
        return "Nobody in view, and no speech." if hears else "Nobody in view."
    return "No speech." if hears else "No picture and no sound."


def _row(person: Person, upset: bool, plain: bool) -> Text:
    """A person on one line, for when the cards do not fit."""
    verdict = _verdict(person)
    verdict.align("left", 22)
    bar = _bar(person.confidence or 0, 12, COLOURS[person.label or "neutral"], plain)
    return Text.assemble(
        f"{person.id:<5}", bar, " ", verdict, _channels(person), f" {_doing(person, upset)}", no_wrap=True
    )


def _news(event: Event) -> str | None:
    """A few words for the line of recent events, or None for an event that is not shown there."""
    if isinstance(event, Enter):
        return f"{event.id} entered"
    if isinstance(event, Leave):
        return f"{event.id} left"
    if isinstance(event, Change):
        return f"{event.id} became {event.label}"
    if isinstance(event, Attention):
        return f"{event.id} faces the device" if event.facing else f"{event.id} turned away"
    if isinstance(event, Engagement):
        return f"{event.id} {event.state}"
    if isinstance(event, Utterance):
        return f"{event.id or 'someone'} spoke ({event.label or 'no label'})"
    if isinstance(event, Gesture | Sound):
        return f"{event.id} {DID.get(event.name, event.name)}"
    if isinstance(event, Mood):
        return f"{event.id} is upset ({', '.join(event.channels)})" if event.state == "upset" else f"{event.id} settled"
    return None


class LiveView:
    """A rich renderable that shows the latest of the events it was given."""

    def __init__(self) -> None:
        self._reading: Reading | None = None
        self._aggregate: Aggregate | None = None
        self._said: Transcript | None = None
        self._statuses: dict[str, Status] = {}
        self._recent: deque[str] = deque(maxlen=3)
        self._upset: set[str] = set()

    def take(self, event: Event) -> None:
        if isinstance(event, Mood) and event.state == "upset":
            self._upset.add(event.id)
        elif isinstance(event, Mood | Leave):
            self._upset.discard(event.id)
        if isinstance(event, Reading):
            self._reading = event
        elif isinstance(event, Status):
            self._statuses[event.source] = event
            if event.state == "paused":
                self._reading = self._said = None
        elif isinstance(event, Aggregate):
            self._aggregate = event
        elif isinstance(event, Transcript):
            self._said = event
        elif news := _news(event):
            self._recent.append(f"{event.time:.1f} s {news}")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        plain = options.ascii_only
        notes = [Text(printable(each.message), "yellow") for each in self._statuses.values() if each.state != "ok"]
        for person in self._reading.people[::-1] if self._reading else ():
            notes[:0] = [Text(printable(f"{person.id}  {person.explanation}"))] if person.explanation else []
        if self._reading and self._said and self._reading.time - self._said.time < SAID_SECONDS:
            notes.insert(0, Text(printable(f'{self._said.id or "someone"}: "{self._said.text}"'), "italic"))
        if self._reading:
            yield self._meters(self._reading, plain)
            spare = console.height - 3 - sum(len(note.wrap(console, options.max_width)) for note in notes)
            yield self._people(self._reading.people, options.max_width, spare, plain)
        elif self._aggregate:
            span = f"{self._aggregate.start:.0f} to {self._aggregate.time:.0f} s  "
            yield Text(span) + aggregate_line(self._aggregate)
        running_on = [each.message for each in self._statuses.values() if each.source == "backend"]
        yield Text(" | ".join([*running_on, *self._recent][-3:]), "dim", no_wrap=True, overflow="crop")
        if not self._reading and (privacy := self._statuses.get("privacy")) and privacy.state == "ok":
            yield Text(privacy.message, "dim")
        yield from notes

    @staticmethod
    def _meters(reading: Reading, plain: bool) -> Text:
        camera = "no picture" if reading.frame_rate is None else f"{reading.frame_rate:.0f} fps"
        line = Text(
            f"{reading.time:.1f} s  {camera}  latency {reading.latency_ms:.0f} ms  dropped {reading.dropped}  ",
            no_wrap=True,
        )
        if reading.level_db is None:
            return line + "no sound"
        return (
            line + "mic " + _bar(1 - reading.level_db / QUIETEST_DB, 12, "green", plain) + f" {reading.level_db:.0f} dB"
        )

    def _people(self, people: tuple[Person, ...], width: int, height: int, plain: bool) -> RenderableType:
        if not people:
            return Text(_emptiness(self._reading), "dim")
        across = width // CARD_WIDTH
        if len(people) > across * (height // CARD_HEIGHT):
            return Group(*(_row(person, person.id in self._upset, plain) for person in people))
        grid = Table.grid()
        for start in range(0, len(people), across):
            grid.add_row(*(_card(person, person.id in self._upset, plain) for person in people[start : start + across]))
        return grid


def aggregate_line(aggregate: Aggregate) -> Text:
    if aggregate.shares is None:
        return Text("; ".join(["held back: too few visitors", *_aggregate_notes(aggregate)]), "dim")
    shares = sorted(aggregate.shares.items(), key=lambda pair: -pair[1])
    parts = [Text(f"{label} {share:.0%}", COLOURS[label]) for label, share in shares if share]
    line = Text(f"{aggregate.visitors} visitors: ") + Text(", ").join(parts)
    return Text("; ").join([line, *map(Text, _aggregate_notes(aggregate))])


def _aggregate_notes(aggregate: Aggregate) -> list[str]:
    """The stays, and any part of the bucket in which nobody could have been counted."""
    notes = []
    if aggregate.median_seconds is not None:
        notes.append(f"median stay {aggregate.median_seconds:.0f} s")
    if aggregate.happier_share is not None:
        notes.append(f"{aggregate.happier_share:.0%} left happier")
    length = aggregate.time - aggregate.start
    for state, seconds in (("paused", aggregate.paused_seconds), ("no working camera", aggregate.blind_seconds)):
        if seconds and seconds >= 0.01 * length > 0:
            notes.append(f"{state} for {min(seconds / length, 1):.0%} of the time")
    return notes


def summary_line(summary: Summary) -> Text:
    faces = f"{summary.faces} faces, the main one read; " if summary.faces > 1 else ""
    details = Text(faces) + _channels(summary)
    line = Text.assemble(printable(summary.path), "  ", _verdict(summary), "  " if details else "", details)
    if summary.head:
        line.append(f"  {_pose(summary.head)}", "dim")
    if summary.sounds:
        named = [f"{sound.name} at {sound.time:.1f} s" for sound in summary.sounds[:MAX_LISTED_SOUNDS]]
        more = len(summary.sounds) - len(named)
        line.append(f"  {', '.join(named)}" + (f" and {more} more" if more else ""))
    if summary.warning:
        line.append(f"  {summary.warning}", "yellow")
    if summary.people and len(summary.people) > 1:
        for person in summary.people:
            x, y, width, height = person.box or (0, 0, 0, 0)
            place = f"  at {x + width / 2:.0%} across, {y + height / 2:.0%} down"
            line.append_text(Text.assemble(f"\n  {person.id}  ", _verdict(person), (place, "dim")))
    if summary.participants and len(summary.participants) > 1:
        for each in summary.participants[:MAX_LISTED_PEOPLE]:
            seen = f"seen {each.seen_seconds:.0f} s" if each.seen_seconds else "not seen"
            spoke = f"spoke {each.speech_seconds:.0f} s in {each.turns} {'turn' if each.turns == 1 else 'turns'}"
            label = (each.label, f"bold {COLOURS[each.label]}") if each.label else ("no label", "dim")
            line.append_text(Text.assemble(f"\n  {each.id}  ", label, (f"  {seen}, {spoke}", "dim")))
        if (more := len(summary.participants) - MAX_LISTED_PEOPLE) > 0:
            line.append(f"\n  and {more} more; --format jsonl lists them all", "dim")
    if summary.transcript:
        line.append(f'\n  "{printable(summary.transcript)}"', "italic")
    return line.append(f"\n  {printable(summary.explanation)}") if summary.explanation else line
