"""A server with OpenAI's chat route on a Unix socket, whose answers a test sets."""

import json
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import UnixStreamServer


def completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return json.dumps({"choices": [choice]}).encode()


STREAM_HEAD = b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


def stream_piece(text):
    return b"data: %s\n\n" % json.dumps({"choices": [{"delta": {"content": text}}]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, json.loads(body)))
        if self.server.raw:
            with suppress(ConnectionError):
                for piece in self.server.raw:
                    self.wfile.write(piece)
            return
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.answer)))
        self.end_headers()
        self.wfile.write(self.server.answer)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(text):
    """Yields the server, with its `path` and the `requests` so far. Set `answer` and `status` to change them.

    `raw` is an iterable of bytes to send in the place of the whole answer.
    """
    with tempfile.TemporaryDirectory() as folder, UnixStreamServer(f"{folder}/s", Handler) as server:
        server.path = f"{folder}/s"
        server.requests = []
        server.answer = completion(text)
        server.status = 200
        server.raw = None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
