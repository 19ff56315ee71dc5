import json

import cv2
import numpy as np
import pytest

from edge_emotion.outputs.plot import COLOURS, CURVE, GAP, INK, LABEL, LEFT, MAX_POINTS, SCORES, SPAN, TITLE, Timeline
from tests.support.media import write_sound, write_video
from tests.support.results import run


@pytest.fixture(scope="module")
def clips(tmp_path_factory, neutral, smile, speech):
    folder = tmp_path_factory.mktemp("clips")
    write_video(folder / "a.mp4", [neutral] * 10 + [smile] * 20)
    write_sound(folder / "b.wav", speech)
    return folder


def test_merr_records_have_the_peak_frame_and_a_bad_file_stays_out_of_them(clips):
    done = run("analyze", clips, "/no/file.mp4", "--export", "merr")
    face, voice = (records := json.loads(done.stdout)).values()
    assert (done.returncode, list(records), "/no/file.mp4" in done.stderr) == (1, ["a", "b"], True)
    assert (face["pseu_emotion"], face["audio_prior_list"], face["text"]) == ("happy", "", "")
    assert ("AU12" in face["AU_list"], "AU12" in face["peak_AU_list"], 10 <= int(face["peak_index"]) < 30) == (
        True,
    ) * 3
    assert face["visual_prior_list"][face["AU_list"].index("AU12")] in face["smp_reason_caption"]
    assert (voice["AU_list"], voice["peak_index"], voice["audio_prior_list"][:9]) == ([], None, "The voice")


def test_the_plot_shows_the_labels_and_the_valence_under_the_lock_down(clips, tmp_path):
    (tmp_path / "t.png").write_bytes(bytes(1_000_000))
    done = run("analyze", clips / "a.mp4", "--plot", tmp_path / "t.png", "--overwrite")
    assert (done.returncode, len(done.events), (tmp_path / "t.png").read_bytes()[-8:-4]) == (0, 1, b"IEND")
    labels = cv2.imread(str(tmp_path / "t.png"))[40 + TITLE + 1]
    assert [tuple(labels[LEFT + x]) for x in (SPAN // 5, SPAN - 50)] == [COLOURS["neutral"], COLOURS["happy"]]
    top = 40 + TITLE + LABEL + GAP + SCORES + GAP
    valence = (cv2.imread(str(tmp_path / "t.png"))[top : top + CURVE] == INK).all(2)
    heights = [1 - 2 * np.flatnonzero(valence[:, LEFT + x]).mean() / CURVE for x in (SPAN // 5, SPAN - 50)]
    assert heights == pytest.approx([0, 0.8], abs=0.15)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("/no/file.mp4 --plot KEPT", 1), ("KEPT --plot KEPT", 1), ("KEPT --privacy aggregate --export merr", 2)],
)
def test_a_failure_never_touches_the_file_that_was_there(tmp_path, arguments, code):
    cv2.imwrite(kept := str(tmp_path / "kept.png"), np.zeros((8, 8), np.uint8))
    assert run("analyze", *arguments.replace("KEPT", kept).split()).returncode == code
    assert cv2.imread(kept).shape == (8, 8, 3)


def test_a_long_timeline_is_thinned_evenly():
    line = Timeline("", "p1")
    for tick in range(36_000):
        line.add(tick / 10, None)
    assert (len(line.points) <= MAX_POINTS, line.points[-1][0] > 3590) == (True, True)
    assert np.diff([time for time, _ in line.points]) == pytest.approx(line.step)
