"""The channels in which emotion is read. Tracking, fusion, the outputs and the clients all take them from here.

To add one, such as posture: write its reader in a folder of `perception/`, call it from the stage in `pipeline/`
that holds its medium, carry its `Evidence` on the `Sighting` or `Speech`, give `Person` and `Summary` a field
of its name, and add its row below.
"""

from dataclasses import dataclass
from typing import Literal

Medium = Literal["picture", "sound", "text"]


@dataclass(frozen=True)
class ChannelSpec:
    """What the rest of the program needs to know about one channel."""

    medium: Medium
    """What it is read from."""
    trust: float
    """Its weight in fusion, at full quality."""
    reads_as: str
    """How an explanation leads up to the channel's label."""
    poor_quality: str
    """What an explanation says when the channel's evidence is too poor for a label."""


# Face and voice are trusted in proportion to how often one rater names the acted emotion in CREMA-D: 57% by face
# and 40% by voice. Words are trusted as the voice is, for want of recordings of all three to fit them on.
CHANNELS = {
    "face": ChannelSpec("picture", 0.6, "the face looks", "the face is too small, turned, blurred or dark"),
    "voice": ChannelSpec("sound", 0.4, "the voice sounds", "the speech is too short, faint or noisy"),
    "words": ChannelSpec("text", 0.4, "the words read as", "the words were said too long ago"),
}
"""By the name of the channel's field on a `Person` and a `Summary`."""


def channels_of(*media: Medium) -> tuple[str, ...]:
    """The names of the channels that are read from these media."""
    return tuple(name for name, channel in CHANNELS.items() if channel.medium in media)


NONVERBAL = channels_of("picture", "sound")
"""The channels that show how someone feels, where words tell it."""
