"""Name a camera without the password or token that its address may hold."""

import re

from edge_emotion.settings.fields import is_pipeline

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?P<authority>[^/?#]*)(?P<rest>.*)", re.DOTALL)
_HOST_AND_PORT = re.compile(r"(?P<host>[\w.-]+|\[[\w:.%]+\])(:\d{1,5})?")
HIDDEN = "..."


def camera_name(camera: object) -> str:
    """A URL's scheme, host and port, or a pipeline's first element. An index, a name or a path stays as it is."""
    text = str(camera)
    if "!" in text and is_pipeline(text):
        return f"{text.split()[0].partition('!')[0]} (GStreamer)"
    if url := _URL.search(text):
        return f"{url['scheme']}://{_host_and_port(url['authority'], url['rest'])}"
    # A URL without its scheme, or a pipeline without its `!`.
    if not is_pipeline(text) and ("=" in text or re.match(r"[^/]*:.*@", text)):
        return HIDDEN
    return text


def _host_and_port(authority: str, rest: str) -> str:
    found = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    if not found:
        return HIDDEN
    # In `admin:12/34@camera`, what stands where the host should is the user and half of the password.
    surely_a_host = "." in found["host"] or found["host"] == "localhost" or found["host"].startswith("[")
    return found[0] if "@" not in rest or (surely_a_host and "@" not in authority) else HIDDEN


def redacted(value: object) -> object:
    """A setting's value of any shape, with each text in it treated as a camera's address."""
    if isinstance(value, str):
        return camera_name(value)
    if isinstance(value, bytes):
        return camera_name(value.decode(errors="replace")).encode()
    if isinstance(value, list | tuple | set):
        return [redacted(each) for each in value]
    if isinstance(value, dict):
        # Under a key such as `password`, even a plain word is a secret.
        return {redacted(key): HIDDEN for key in value}
    return value
