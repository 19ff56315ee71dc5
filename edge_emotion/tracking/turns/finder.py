"""Cuts speech into turns, at long pauses and where the speaker changes, and weighs who may have spoken each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from edge_emotion.evidence import VoiceActivity, softmax
from edge_emotion.tracking.turns.delay import DELAYS, SoundDelay
from edge_emotion.tracking.turns.lips import Mouth, lip_features, speaking_odds
from edge_emotion.tracking.turns.speech_log import STEP_SECONDS, SpeechLog
from edge_emotion.tracking.turns.voices import Voice, difference_features
from edge_emotion.tracking.turns.weights import TurnWeights, shipped_weights

END_STEPS = 11
"""A pause of 0.44 s ends a turn. Its result is then out within 0.6 s."""
DUE_SECONDS = 0.601
TAKE_OVER_STEPS = 4
"""After a pause of this many steps, the sound is read once more just before the result would be late."""
MIN_TURN_STEPS = 3
MAX_TURN_SECONDS = 12.0
"""Talk that goes on for this long is cut at the longest pause of its last third."""
MIN_BEFORE_STEPS = 8
MIN_AFTER_STEPS = 4
"""A change of speaker is looked for only with this much speech before it, and after it."""
RECENT_STEPS = 75
"""It is looked for in the last 3 s, and by comparing that much speech."""
MAX_PAUSES = 3
UNBROKEN_STEPS = 25
"""People also take over with no pause. That is looked for this far back, if there is no pause near."""
VOICE_SECONDS = 15.0
"""A turn is compared with each person's last, if that ended no longer than this before it began."""
MAX_LIP_ODDS = 6.0
MAX_VOICE_ODDS = 3.0


@dataclass(frozen=True)
class Tuning:
    """The operating point, as log odds. `python -m tools.turns sweep` chooses it on `valid`."""

    change: float = -0.5
    """From these odds, a change of speaker ends the turn."""
    unseen: float = -1.5
    """Someone out of view speaks, against any one face, before there is evidence."""
    stranger: float = -2.0
    """A further person out of view speaks, against one who was just heard. Any higher, and someone who raises their
    voice is taken for another."""
    mouthing_share: float = 0.1
    """The share of listeners whose lips move as in speech. This one is a probability."""
    voice_trust: float = 0.7
    """The weight of how much a voice is like a person's in their last turn."""


@dataclass(eq=False)
class Talker:
    """What turns go by, of one person. `mouth` is None for someone who is not in view."""

    mouth: Mouth | None = None
    voice: Voice | None = None
    """Their voice in their last turn, which ended at `spoke`."""
    spoke: float = -math.inf


@dataclass(frozen=True)
class Turn:
    """A stretch of one person's talk."""

    start: float
    end: float
    since: float
    until: float
    """The sound between these two times is this turn's alone. It reaches into the pauses on either side."""
    voice: Voice
    chances: dict[Talker | None, float] = field(repr=False)
    """For each talker, the probability that they spoke. None stands for someone new who is out of view."""
    may_have_changed: bool = False
    """For a turn that goes on: whether its latest speech is more likely than not to be someone else's."""

    @property
    def likeliest(self) -> Talker | None:
        return max(self.chances, key=self.chances.__getitem__)


@dataclass(frozen=True)
class Weighing:
    """The evidence on a stretch of speech, as a whole and if it is cut at each of `cuts`."""

    voice: Voice
    chances: dict[Talker | None, float]
    delay_likelihoods: np.ndarray
    cuts: list[int]
    """Each is the index, among the steps of speech, of the first that would be the next speaker's."""
    change_features: list[np.ndarray]


class TurnFinder:
    """Follows one microphone."""

    def __init__(self, delay: SoundDelay, weights: TurnWeights | None = None, tuning: Tuning = Tuning()) -> None:
        self.delay = delay
        self.log = SpeechLog()
        self._weights = weights or shipped_weights()
        self._tuning = tuning
        self._free_from = 0
        """The first step that belongs to no turn that has ended."""
        self.since = -math.inf
        """The time from which the sound belongs to no turn that has ended."""
        self.preference: dict[Talker | None, float] = {}
        """Log odds that are added to each talker's before any evidence."""
        self.current: Turn | None = None
        """The turn that is going on, as it seems so far."""

    def hear(self, time: float, activity: VoiceActivity | None) -> None:
        """Take the latest steps. None says that there is no sound up to this time."""
        if activity:
            self.log.write(activity)
        else:
            self.log.advance(math.floor(time / STEP_SECONDS))

    def is_ending(self, time: float) -> bool:
        """Whether an utterance may be due: the turn has fallen silent, or someone may have taken over at a pause."""
        if self.current is None:
            return False
        steps = self.log.speech_steps(self._free_from)
        paused = (steps[:-1][np.diff(steps) > TAKE_OVER_STEPS] + 1) * STEP_SECONDS
        last_chance = (time - paused > DUE_SECONDS - 0.1) & (time - paused <= DUE_SECONDS)
        return time >= self.current.end + (END_STEPS + 0.5) * STEP_SECONDS or bool(last_chance.any())

    def next_ended(self, talkers: Sequence[Talker], last: bool = False, room: bool = True) -> Turn | None:
        """The next turn that has ended. Call it until it gives None, and then `current` is up to date.

        `last` says that no sound follows. Without `room` for another person, one of the `talkers` must have spoken.
        """
        self.current = None
        while len(steps := self.log.speech_steps(self._free_from)):
            pauses = np.diff(steps, append=self.log.stop) - 1
            long_pauses = np.flatnonzero(pauses >= END_STEPS)
            count = int(long_pauses[0]) + 1 if len(long_pauses) else len(steps)
            ended = last or len(long_pauses) > 0
            if count >= MIN_TURN_STEPS:
                return self._cut(steps[:count], pauses, ended, talkers, room)
            if not ended:
                break
            self._free_from = int(steps[count - 1]) + 1
        return None

    def _cut(
        self, steps: np.ndarray, pauses: np.ndarray, ended: bool, talkers: Sequence[Talker], room: bool
    ) -> Turn | None:
        weighing = self.weigh(steps, self.possible_cuts(steps), talkers, room)
        odds = [float(features @ self._weights.change) for features in weighing.change_features]
        best_odds = max(odds, default=-math.inf)
        count = len(steps)
        if best_odds > self._tuning.change:
            count = weighing.cuts[odds.index(best_odds)]
        elif (steps[-1] - steps[0]) * STEP_SECONDS >= MAX_TURN_SECONDS:
            earliest = 2 * count // 3
            count = earliest + int(pauses[earliest : count - 1].argmax()) + 1 if earliest < count - 1 else count
        elif not ended:
            self.current = self._turn_of(steps, END_STEPS, weighing, best_odds > min(self._tuning.change - 1, 0))
            return None
        if count < len(steps):
            weighing = self.weigh(steps[:count], [], talkers, room)
        turn = self._turn_of(steps[:count], int(pauses[count - 1]), weighing)
        self.delay.add(weighing.delay_likelihoods)
        self._free_from = int(steps[count - 1]) + 1
        self.since = turn.until
        return turn

    def _turn_of(self, steps: np.ndarray, pause: int, weighing: Weighing, may_have_changed: bool = False) -> Turn:
        end = (int(steps[-1]) + 1) * STEP_SECONDS
        until = end + min(pause, END_STEPS) * STEP_SECONDS / 2
        start = int(steps[0]) * STEP_SECONDS
        return Turn(start, end, self.since, until, weighing.voice, weighing.chances, may_have_changed)

    def possible_cuts(self, steps: np.ndarray) -> list[int]:
        """Where the speaker may have changed: at the longest recent pauses, or a second ago."""
        cuts = np.arange(MIN_BEFORE_STEPS, len(steps) - MIN_AFTER_STEPS + 1)
        cuts = cuts[steps[cuts] >= steps[-1] - RECENT_STEPS]
        pauses = steps[cuts] - steps[cuts - 1] - 1
        longest = np.argsort(-pauses, kind="stable")[:MAX_PAUSES]
        chosen = [int(cuts[index]) for index in longest if pauses[index] > 0]
        unbroken = len(steps) - UNBROKEN_STEPS
        if unbroken >= UNBROKEN_STEPS and all(abs(cut - unbroken) > UNBROKEN_STEPS / 2 for cut in chosen):
            chosen.append(unbroken)
        return chosen

    def weigh(self, steps: np.ndarray, cuts: list[int], talkers: Sequence[Talker], room: bool = True) -> Weighing:
        parts = [steps]
        for cut in cuts:
            parts += [steps[max(cut - RECENT_STEPS, 0) : cut], steps[cut:]]
        candidates: list[Talker | None] = [*talkers, None] if room or not talkers else list(talkers)
        voices = [self.log.voice(part) for part in parts]
        lips = self._lip_likelihoods(parts, candidates)
        priors = self._priors(candidates)
        start = int(steps[0]) * STEP_SECONDS
        by_voice = softmax(np.log(priors) + [self._likeness(each, voices[0], start) for each in candidates])
        at_any_delay = lips @ self.delay.chances
        chances = by_voice * at_any_delay[0]
        unseen = np.array([not (each and each.mouth) for each in candidates])
        features = [
            _change_features(
                _lips_show_change(priors, unseen, at_any_delay[index], at_any_delay[index + 1]),
                self._differ(voices[index], voices[index + 1]),
                parts[index],
                parts[index + 1],
            )
            for index in range(1, len(parts), 2)
        ]
        named = dict(zip(candidates, (chances / chances.sum()).tolist(), strict=True))
        return Weighing(voices[0], named, by_voice @ lips[0], cuts, features)

    def _lip_likelihoods(self, parts: list[np.ndarray], candidates: list[Talker | None]) -> np.ndarray:
        """(parts, candidates, delays): of what all the lips did if that one spoke, against if nobody in view did."""
        likelihoods = np.ones((len(parts), len(candidates), len(DELAYS)))
        mouths = {index: each.mouth for index, each in enumerate(candidates) if each and each.mouth}
        if mouths:
            features = lip_features(self.log, list(mouths.values()), [(part[0], part[-1]) for part in parts])
            odds = speaking_odds(features, self._weights.lips, self._tuning.mouthing_share)
            likelihoods[:, list(mouths)] = np.exp(odds.clip(-MAX_LIP_ODDS, MAX_LIP_ODDS))
        return likelihoods

    def _priors(self, candidates: list[Talker | None]) -> np.ndarray:
        odds = np.array([0.0 if each and each.mouth else self._tuning.unseen for each in candidates])
        if candidates[-1] is None and any(each and not each.mouth for each in candidates):
            odds[-1] += self._tuning.stranger
        return softmax(odds + [self.preference.get(each, 0.0) for each in candidates])

    def _likeness(self, talker: Talker | None, voice: Voice, time: float) -> float:
        """The log odds that this is the voice of their last turn, or 0 if that is not known."""
        if talker is None or talker.voice is None or time - talker.spoke > VOICE_SECONDS:
            return 0.0
        return -self._tuning.voice_trust * self._differ(talker.voice, voice)

    def _differ(self, one: Voice, other: Voice) -> float:
        odds = float(difference_features(one, other) @ self._weights.voice)
        return min(max(odds, -MAX_VOICE_ODDS), MAX_VOICE_ODDS)


def _lips_show_change(priors: np.ndarray, unseen: np.ndarray, before: np.ndarray, after: np.ndarray) -> float:
    """The log odds of the lips' motion if two people spoke the two parts, against if one did.

    Two who are both out of view look the same as one.
    """
    pairs = np.outer(priors, priors) * (1 - np.diag(~unseen))
    if not pairs.any():
        return -MAX_LIP_ODDS
    odds = math.log((before @ pairs @ after) / pairs.sum() / (priors @ (before * after)))
    return min(max(odds, -MAX_LIP_ODDS), MAX_LIP_ODDS)


def _change_features(lips: float, voices: float, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    pause = (after[0] - before[-1] - 1) / END_STEPS
    lengths = np.log([len(before), len(after)]) + math.log(STEP_SECONDS)
    return np.array([lips, voices, pause, math.sqrt(pause), *lengths, 1.0])
