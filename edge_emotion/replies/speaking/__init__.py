"""A reply as sound and picture: the voice, the loudspeaker and the avatar."""
