"""What the running baseline does to a voice corpus. It means most on one that the model was not trained on.

python -m tools.scoring.baseline turev

The stream is artificial: the corpus's own clips in a random order, with more or fewer of them neutral.
"""

from pathlib import Path

import click
import numpy as np

from edge_emotion.api.analysis import Analyzer
from edge_emotion.events import LABELS
from edge_emotion.perception import specs
from edge_emotion.perception.voice.baseline import UTTERANCES, VoiceBaseline
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from tools.common.options import bundle_option, data_option
from tools.common.scores import headline
from tools.common.workspace import Workspace
from tools.scoring.corpora import Results

NEUTRAL = LABELS.index("neutral")


@click.command(help=__doc__)
@click.argument("corpus")
@click.option("--split", default="valid", show_default=True, help="The speakers to score.")
@data_option
@bundle_option
def main(corpus: str, split: str, data: Path, bundle: Path) -> None:
    space = Workspace(data)
    acted = space.rows("voices/emotion.csv", split) + space.rows("speech/emotion.csv", split)
    rows = [row for row in acted if row["corpus"] == corpus]
    calibration = Bundle(str(bundle)).model(specs.VOICE).calibration
    results = Results.of(Analyzer(Settings(models=str(bundle))), rows)
    heard = results.top >= 0
    logits = np.log(results.scores[heard] + 1e-4)
    truth = results.truth[heard]
    neutral = truth == NEUTRAL

    def show(name: str, offset: np.ndarray) -> None:
        given = (logits - offset).argmax(1)
        recall = 100 * np.mean(given[neutral] == NEUTRAL)
        click.echo(f"{name}: mean recall {100 * headline(truth, given)['uar']:.1f}, of neutral alone {recall:.1f}")

    show("no baseline", np.zeros(len(LABELS)))
    for share in (0.9, 0.7, 0.15):
        baseline = VoiceBaseline(calibration["ordinary"])
        chances = np.where(neutral, share / neutral.sum(), (1 - share) / (~neutral).sum())
        for index in np.random.default_rng(0).choice(len(truth), UTTERANCES, p=chances):
            baseline.add(logits[index] - calibration["bias"])
        show(f"after talk that is {share:.0%} neutral", baseline.offset)


if __name__ == "__main__":
    main()
