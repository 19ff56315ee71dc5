"""A writer that asks an OpenAI-compatible server on a Unix socket, which the lock-down leaves open."""

import json
import socket
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any

from edge_emotion.replies.writing.writer import CutOffError, Turn, WriterError

ROUTE = "/v1/chat/completions"
MAX_TOKENS = 60
MAX_EXCHANGES = 4
MAX_ANSWER_BYTES = 1_000_000
TEMPERATURE = 0.3
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
"""llama.cpp and vLLM read the first, and Ollama the second. Thinking would use up all the tokens."""


class ChatServer:
    """Called with a turn, it yields the server's reply piece by piece, or raises `WriterError`."""

    def __init__(self, path: str, model: str | None, instructions: str) -> None:
        self._path = path
        self._model = model
        self._instructions = instructions
        self._socket: socket.socket | None = None

    def __call__(self, turn: Turn) -> Iterator[str]:
        request = {
            "model": self._model or "default",
            "messages": self._messages(turn),
            "max_tokens": MAX_TOKENS,
            "temperature": TEMPERATURE,
            "stream": True,
            **NO_THINKING,
        }
        written = ""
        thought = cut_off = False
        for answer in self._post(request):
            for message, finish_reason in self._choices(answer):
                thought |= bool(message.get("reasoning_content") or message.get("reasoning"))
                cut_off |= finish_reason == "length"
                if content := message.get("content"):
                    written += str(content)
                    yield content
        if (thought and not written.strip()) or written.count("<think>") > written.count("</think>"):
            raise WriterError(
                f"The model on {self._path} only thought, though it was asked not to. Turn its thinking off, as with"
                " llama-server's --reasoning-budget 0, or use another model."
            )
        if not written:
            raise WriterError(f"The model on {self._path} wrote nothing. Check its chat template, or use another.")
        if cut_off:
            raise CutOffError(f"The model ended no sentence in {MAX_TOKENS} tokens. Tell it to be brief.")

    def cancel(self) -> None:
        """End the call that is under way, however slowly the server drips. Any thread may call this."""
        if connected := self._socket:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)

    def _choices(self, answer: bytes) -> list[tuple[dict[str, Any], str | None]]:
        """The message and the reason to finish, from one piece of a stream or from a whole completion."""
        try:
            parsed = json.loads(answer)
            if "error" in parsed:  # It may quote the request.
                raise WriterError(f"The server on {self._path} failed in mid-reply. Check its log.")
            return [
                (dict(choice.get("delta") or choice.get("message") or {}), choice.get("finish_reason"))
                for choice in parsed["choices"][:1]
            ]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise WriterError(f"What answers on {self._path} gave no chat completion. Check writer_socket.") from None

    def _messages(self, turn: Turn) -> list[dict[str, str]]:
        """Some chat templates refuse turns that do not begin with the user's, so only whole exchanges go."""
        exchanges = min(len(turn.history) // 2, MAX_EXCHANGES)
        turns = [*turn.history[len(turn.history) - 2 * exchanges :], turn.text]
        messages = [{"role": "system", "content": f"{self._instructions}\n\n{_what_is_shown(turn)}"}]
        for place, text in enumerate(turns):
            messages.append({"role": "assistant" if place % 2 else "user", "content": text})
        return messages

    def _post(self, request: dict[str, Any]) -> Iterator[bytes]:
        """Each JSON document of the answer."""
        connection = HTTPConnection("localhost")
        connection.auto_open = False  # It must never fall back on TCP.
        try:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.setblocking(False)  # A server that accepts nobody then refuses at once.
            connection.sock.connect(self._path)
            connection.sock.setblocking(True)
            self._socket = connection.sock
            connection.request("POST", ROUTE, json.dumps(request).encode(), {"Content-Type": "application/json"})
            with connection.getresponse() as response:
                self._check_status(response.status)
                yield from _documents(response)
        except OSError as error:
            raise WriterError(
                f"The server on {self._path} cannot be reached ({error.strerror or error}). Start it, and let this"
                " user write to its socket."
            ) from None
        except HTTPException:
            raise WriterError(f"What answers on {self._path} does not speak HTTP. Check writer_socket.") from None
        finally:
            connection.close()

    def _check_status(self, status: int) -> None:
        """The body is not shown, as it may quote the request."""
        if status == 503:
            raise WriterError(f"The server on {self._path} is still loading its model, or is busy (HTTP 503). Wait.")
        if status != 200:
            raise WriterError(
                f"The server on {self._path} answered with HTTP {status}. Check its log, and writer_model."
            )


def _documents(response: HTTPResponse) -> Iterator[bytes]:
    """The data of each server-sent event, or the whole body from a server that does not stream."""
    if "text/event-stream" not in response.getheader("Content-Type", ""):
        yield response.read(MAX_ANSWER_BYTES)
        return
    while line := response.readline(MAX_ANSWER_BYTES):
        field, _, data = line.partition(b":")
        if data.strip() == b"[DONE]":
            return
        if field == b"data":
            yield data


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
