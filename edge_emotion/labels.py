"""The seven labels, in the order of every score vector."""

LABELS = ("neutral", "happy", "sad", "angry", "fear", "disgust", "surprise")
