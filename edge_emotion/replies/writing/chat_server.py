"""A writer that asks an OpenAI-compatible server on a Unix socket, which the lock-down leaves open."""

import json
import re
import socket
from http.client import HTTPConnection, HTTPException
from typing import Any

from edge_emotion.replies.writing.writer import Turn, WriterError, too_slow, whole_sentences

ROUTE = "/v1/chat/completions"
MAX_TOKENS = 60
MAX_EXCHANGES = 4
MAX_ANSWER_BYTES = 1_000_000
TEMPERATURE = 0.3
_THINKING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)


class ChatServer:
    """Called with a turn, it gives the server's reply, or raises `WriterError`."""

    def __init__(self, path: str, model: str | None, instructions: str, seconds: float) -> None:
        self._path = path
        self._model = model
        self._instructions = instructions
        self._seconds = seconds

    def __call__(self, turn: Turn) -> str:
        request = {
            "model": self._model or "default",
            "messages": self._messages(turn),
            "max_tokens": MAX_TOKENS,
            "temperature": TEMPERATURE,
        }
        answer = self._post(request)
        try:
            choice = json.loads(answer)["choices"][0]
            text = _THINKING.sub("", choice["message"]["content"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise WriterError(f"What answers on {self._path} gave no chat completion. Check writer_socket.") from None
        return whole_sentences(text) if choice.get("finish_reason") == "length" else text

    def _messages(self, turn: Turn) -> list[dict[str, str]]:
        """Some chat templates refuse turns that do not begin with the user's, so only whole exchanges go."""
        exchanges = min(len(turn.history) // 2, MAX_EXCHANGES)
        turns = [*turn.history[len(turn.history) - 2 * exchanges :], turn.text]
        messages = [{"role": "system", "content": f"{self._instructions}\n\n{_what_is_shown(turn)}"}]
        for place, text in enumerate(turns):
            messages.append({"role": "assistant" if place % 2 else "user", "content": text})
        return messages

    def _post(self, request: dict[str, Any]) -> bytes:
        connection = HTTPConnection("localhost")
        connection.auto_open = False  # It must never fall back on TCP.
        try:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(self._seconds)
            connection.sock.connect(self._path)
            connection.request("POST", ROUTE, json.dumps(request).encode(), {"Content-Type": "application/json"})
            with connection.getresponse() as response:
                if response.status != 200:  # Its body may quote the request.
                    raise WriterError(
                        f"The server on {self._path} answered with HTTP {response.status}. Check its log, and"
                        " writer_model."
                    )
                return response.read(MAX_ANSWER_BYTES)
        except TimeoutError:
            raise too_slow(self._seconds) from None
        except OSError as error:
            raise WriterError(
                f"The server on {self._path} cannot be reached ({error.strerror or error}). Start it, and let this"
                " user write to its socket."
            ) from None
        except HTTPException:
            raise WriterError(f"What answers on {self._path} does not speak HTTP. Check writer_socket.") from None
        finally:
            connection.close()


def _what_is_shown(turn: Turn) -> str:
    labels = {
        "face": turn.face and turn.face.label,
        "voice": turn.voice and turn.voice.label,
        "face or voice": None if turn.face or turn.voice else turn.seen,
        "words": turn.words.label,
        "overall": turn.emotion,
    }
    shown = ", ".join(f"{name}: {label}" for name, label in labels.items() if label)
    return f"What the person expresses now ({shown or 'unknown'}). Answer in a {turn.tone} tone."
