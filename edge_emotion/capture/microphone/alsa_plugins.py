"""Keep a large ALSA plug-in that no microphone needs out of this process.

PortAudio lists devices by opening each one that ALSA defines. One is `a52`, an encoder for Dolby Digital output, and
opening it loads the system's whole FFmpeg, which then stays in memory.
"""

import ctypes
from contextlib import suppress

_ENCODER = b"pcm.a52"


def hide_dolby_encoder() -> None:
    """Take the encoder out of this process's ALSA configuration. Call it before each start of PortAudio."""
    with suppress(OSError):  # There is no ALSA.
        alsa = ctypes.CDLL("libasound.so.2")
        if alsa.snd_config_update() < 0:
            return
        configuration = ctypes.c_void_p.in_dll(alsa, "snd_config")
        definition = ctypes.c_void_p()
        if alsa.snd_config_search(configuration, _ENCODER, ctypes.byref(definition)) == 0:
            alsa.snd_config_delete(definition)
