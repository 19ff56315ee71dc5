"""What goes over the socket: one JSON object a line, each way. docs/daemon.md describes it."""

import json
from collections.abc import Mapping
from typing import Any

from edge_emotion.events import SCHEMA

COMMANDS = ("status", "pause", "resume", "stop_speaking")
MAX_REQUEST_BYTES = 1024
_HOW = f'Send one line such as {{"command": "status"}}. The commands are {", ".join(COMMANDS)}.'


def encode(values: Mapping[str, Any]) -> bytes:
    return json.dumps(values, allow_nan=False).encode() + b"\n"


def parse_request(line: bytes) -> str | None:
    """The command, or None if the line holds none. A bare word will do, for those who type."""
    try:
        text = line.decode("utf-8-sig").strip()
        command = json.loads(text)["command"] if text.startswith("{") else text
    except (ValueError, KeyError, RecursionError):
        return None
    return command if command in COMMANDS else None


def response(command: str | None, ok: bool, **fields: Any) -> bytes:
    return encode({"schema": SCHEMA, "type": "response", "command": command, "ok": ok, **fields})


MALFORMED = response(None, False, message=f"That is no request. {_HOW}")
OVERSIZED = response(None, False, message=f"A request is limited to {MAX_REQUEST_BYTES} bytes. {_HOW}")
