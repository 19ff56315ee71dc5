"""The voice teacher: two middle layers of Whisper-small's encoder, with linear classifiers on top."""

import logging
from dataclasses import dataclass

import numpy as np
import torch

from edge_emotion.events import LABELS
from tools.common.scores import describe
from tools.common.workspace import Workspace
from tools.voice.clips import UNACTED
from tools.voice.excerpts import Excerpts, random_excerpts, sampling_chances
from tools.voice.recordings import Recordings
from tools.voice.regression import corpus_directions, even_weights, offered_labels, regression
from tools.voice.tapes import Tapes
from tools.voice.whisper import WhisperLayers, heard_steps, pooled

log = logging.getLogger(__name__)
PRETRAINED = "openai/whisper-small"
LAYERS = (4, 6)
"""Counted from 1. These do best on corpora that are left out."""
EXCERPTS = 300_000
BATCH = 64
FEATURES = 128
AXES_FROM = 1200
"""The axes of the steps' features are fitted on about this many excerpts."""
FOLDS = 5
L2_PENALTY = 0.02


@dataclass
class Lessons:
    """What the teacher says of each excerpt."""

    excerpts: Excerpts
    scores: torch.Tensor
    summary: torch.Tensor
    """(excerpts, FEATURES), of the whole excerpt, which is where emotion shows."""
    steps: torch.Tensor
    """(excerpts, steps, FEATURES), with a step for each 80 ms."""

    def to(self, device: str) -> "Lessons":
        return Lessons(*(part.to(device) for part in vars(self).values()))


def _whitening(centred: torch.Tensor) -> torch.Tensor:
    """The projection onto the principal axes, each with unit variance. With too few rows, the last ones are zero."""
    scale = centred.std(0) + 1e-6
    axes = torch.svd_lowrank(centred / scale, FEATURES, niter=4)[2] / scale[:, None]
    axes /= (centred @ axes).std(0) + 1e-6
    return torch.nn.functional.pad(axes, (0, FEATURES - axes.shape[1]))


def _listen(excerpts: Excerpts, tapes: Tapes) -> tuple[torch.Tensor, torch.Tensor]:
    """Each excerpt's standardized statistics, and the features of its steps, less what their place in it gives."""
    whisper = WhisperLayers(PRETRAINED, LAYERS, tapes.device)
    some = excerpts[:: len(excerpts) // AXES_FROM + 1]
    heard = heard_steps(some)
    sample = torch.cat([whisper(batch, tapes) for batch in some.batches(BATCH)])
    centre = (sample * heard).sum(0) / (heard.sum(0) + 1e-6)
    axes = _whitening((sample - centre)[heard[..., 0]])
    statistics = []
    steps = []
    for batch in excerpts.batches(BATCH):
        hidden = whisper(batch, tapes)
        statistics.append(pooled(hidden, batch))
        steps.append(((hidden - centre) @ axes).half())
    joined = torch.cat(statistics)
    return joined.sub_(joined.mean(0)).div_(joined.std(0) + 1e-6), torch.cat(steps)


def _scores(statistics: torch.Tensor, recordings: Recordings, clips: np.ndarray) -> torch.Tensor:
    """Each excerpt, labelled or not, is scored by a classifier that never heard its speaker, and shows real doubt."""
    labels = recordings.labels[clips]
    corpora = recordings.column("corpus")[clips]
    offered = offered_labels(recordings)[clips]
    folds = np.unique(recordings.column("speaker"), return_inverse=True)[1][clips] % FOLDS
    is_speech = recordings.column("kind")[clips] == "speech"
    scores = statistics.new_zeros(len(clips), len(LABELS))
    for group in (is_speech, ~is_speech):
        for fold in np.unique(folds[group]):
            known = np.flatnonzero(group & (folds != fold) & (labels >= 0))
            if not len(known):  # A trial has too few excerpts. These get no scores.
                continue
            inputs = statistics[known]
            weights = even_weights(corpora[known], labels[known]) ** 0.7
            nuisances = corpus_directions(inputs, labels[known], corpora[known])
            head = regression(inputs, labels[known], weights, offered[known], L2_PENALTY, nuisances)
            own = np.flatnonzero(group & (folds == fold))
            scores[own] = head.logits(statistics[own]).softmax(1)
    checked = is_speech & (labels >= 0)
    given = (scores.cpu().numpy() * offered).argmax(1)
    log.info("voice teacher, on unseen speakers: %s", describe(labels[checked], given[checked]))
    return scores


def _group_means(values: torch.Tensor, groups: np.ndarray) -> torch.Tensor:
    """For each row, the mean of its group."""
    codes = torch.from_numpy(np.unique(groups, return_inverse=True)[1]).to(values.device)
    sizes = codes.bincount()[:, None]
    return (values.new_zeros(len(sizes), values.shape[1]).index_add_(0, codes, values) / sizes)[codes]


def _speakers_part(values: torch.Tensor, recordings: Recordings, clips: np.ndarray) -> torch.Tensor:
    """What each row owes to who speaks, which a student should not learn. Little is known of one who has few clips."""
    labels = np.where(recordings.column("corpus") == UNACTED, LABELS.index("neutral"), recordings.labels)[clips]
    _, speakers, counts = np.unique(recordings.column("speaker"), return_inverse=True, return_counts=True)
    trust = torch.from_numpy((counts / (counts + 1))[speakers[clips], None]).to(values)
    return trust * _group_means(values - _group_means(values, labels), speakers[clips])


def _excerpts(space: Workspace, recordings: Recordings, tapes: Tapes) -> Excerpts:
    """One of each clip, and the rest drawn by chance. They are in order of length, so a batch needs little padding."""
    torch.manual_seed(space.seed)
    random = np.random.default_rng(space.seed)
    count = space.scaled(space.sized(EXCERPTS))
    chances = sampling_chances(recordings)
    clips = np.concatenate([random.permutation(len(chances)), random.choice(len(chances), count, p=chances)])
    excerpts = random_excerpts(tapes, clips[:count])
    return excerpts[excerpts.frames[:, 0].argsort(stable=True)]


def _teach(space: Workspace, recordings: Recordings, tapes: Tapes) -> Lessons:
    excerpts = _excerpts(space, recordings, tapes)
    clips = excerpts.clips[:, 0].cpu().numpy()
    statistics, steps = _listen(excerpts, tapes)
    scores = _scores(statistics, recordings, clips)
    statistics -= _speakers_part(statistics, recordings, clips)
    statistics -= statistics.mean(0)
    steps -= _speakers_part(pooled(steps.float(), excerpts)[:, :FEATURES], recordings, clips)[:, None]
    summary = statistics @ _whitening(statistics[:: len(statistics) // 50_000 + 1])
    return Lessons(excerpts, scores, summary, steps).to("cpu")


def lessons(space: Workspace, recordings: Recordings, tapes: Tapes) -> Lessons:
    return space.cached("voice-teacher.lessons", lambda: _teach(space, recordings, tapes)).to(space.device)
