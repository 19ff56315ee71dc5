"""python -m tools.scoring.dynamics: fit how evidence adds up over time, on the scenes of `valid`.

It runs the models once, and then tries each constant a step up and a step down, until no step gains. Write what it
prints into `edge_emotion/tracking/dynamics.py`, and check it with `python -m tools.score live`.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from statistics import mean

import click

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evaluation.live import live_figures
from edge_emotion.perception import specs
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.dynamics import FITTED, Dynamics
from tools.common.options import bundle_option, data_option
from tools.common.workspace import Workspace
from tools.scoring.live import Played, ever_upset, figures_of, labelled_parts, of_kind, recall_by_longest, upset_in_time
from tools.scoring.replay import replayed, trace_of
from tools.scoring.scenes import SceneRecording, place_of, scenes_of

STEP = 1.25
MIN_GAIN = 0.3
"""A smaller gain in merit is taken for chance."""


def merit(played: Sequence[Played]) -> float:
    """Points of recall on acted emotion, less a heavy price for each limit on calm people that is passed."""
    acted = [of_kind(played, "voice"), of_kind(played, "video", "javanese"), of_kind(played, "video", "ravdess")]
    recalls = [recall_by_longest(each) + live_figures(labelled_parts(each))["recall_by_time"] for each in acted]
    points = 15 * recalls[0] + 25 * recalls[1] + 10 * recalls[2]
    angry = of_kind(played, "anger")
    points += 20 * mean(upset_in_time(angry)) + 10 * mean(ever_upset(angry))
    for kind in ("talk", "reading", "calm video"):
        calm = live_figures(labelled_parts(of_kind(played, kind)))
        points -= 200 * max(calm["calm_shown_negative"] - 0.045, 0)
        points -= 100 * max(0.74 - calm["calm_shown_neutral"], 0)
        points -= 4 * max(calm["changes_per_minute"] - 2.7, 0)
        points -= 1.5 * calm["false_upsets"]
    return points


def climbed(start: Dynamics, merit_of: Callable[[Dynamics], float]) -> Dynamics:
    best = start
    highest = merit_of(start)
    before = None
    while best != before:
        before = best
        for field in fields(Dynamics):
            for factor in (STEP, 1 / STEP):
                tried = replace(best, **{field.name: round(getattr(best, field.name) * factor, 2)})
                if (points := merit_of(tried)) > highest + MIN_GAIN:
                    best = tried
                    highest = points
                    click.echo(f"merit {points:.1f}: {best}", err=True)
    return best


@click.command(help=__doc__)
@data_option
@bundle_option
def main(data: Path, bundle: Path) -> None:
    space = Workspace(data)
    settings = Settings(models=str(bundle), backend="onnxruntime")
    analyzer = Analyzer(settings)
    model = specs.fusion_model(Bundle.of(settings))
    rooms = {
        room: [trace_of(analyzer, scene, SceneRecording(scene, place)) for scene in scenes_of(space, "valid")]
        for room, place in (("quiet", None), ("busy", place_of(space, "valid")))
    }

    def play(room: str, dynamics: Dynamics) -> list[Played]:
        return [replayed(trace, settings, model, dynamics) for trace in rooms[room]]

    best = climbed(FITTED, lambda dynamics: mean(merit(play(room, dynamics)) for room in rooms))
    click.echo(best)
    for room in rooms:
        for measure, value in figures_of(play(room, best)):
            click.echo(f"{room}, {measure}: {value}")


if __name__ == "__main__":
    main()
