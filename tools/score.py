"""python -m tools.score: the accuracy figures of a bundle."""

from tools.scoring import figures, talking, text
from tools.scoring.agreement import agreement
from tools.scoring.command import scoring_command
from tools.scoring.live import live
from tools.scoring.robustness import robustness
from tools.scoring.speakers import speakers

score = scoring_command(
    live,
    *(figures.crops, figures.portraits, figures.everyday, figures.rooms, figures.noise),
    *(talking.talking, talking.voices, talking.plain, talking.resting_face, talking.sounds),
    *(speakers, figures.steadiness, figures.clips, robustness, agreement),
    *(text.text, text.tf_idf, text.brighter),
)

if __name__ == "__main__":
    score()
