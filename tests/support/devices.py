"""Real stand-ins for devices: an MJPEG server on loopback, and a PulseAudio virtual microphone."""

import itertools
import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest


@contextmanager
def mjpeg_camera(pictures, frames=None):
    """Serve the pictures in a loop at 30 a second, and hang up after `frames`. Yields the URL."""
    jpegs = [cv2.imencode(".jpg", picture)[1].tobytes() for picture in pictures]
    stop = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(ConnectionError):
                for jpeg in itertools.islice(itertools.cycle(jpegs), frames):
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg + b"\r\n")
                    if stop.wait(1 / 30):
                        return

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            stop.set()
            server.shutdown()


@contextmanager
def virtual_microphone():
    """A sound server of our own, whose default source hears what is played. Yields its environment and process."""
    if not (shutil.which("pulseaudio") and shutil.which("paplay")):
        pytest.skip("needs pulseaudio, pulseaudio-utils, libasound2-plugins and libportaudio2")
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "HOME": home, "XDG_RUNTIME_DIR": home, "PULSE_SERVER": f"unix:{home}/socket"}
        modules = [
            f"module-native-protocol-unix socket={home}/socket auth-anonymous=1",
            "module-null-sink sink_name=room rate=48000 norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        server = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        try:
            choose = ["pactl", "set-default-source", "room.monitor"]
            for _ in range(200):
                if subprocess.run(choose, env=environment, capture_output=True).returncode == 0:
                    break
                time.sleep(0.05)
            else:
                pytest.fail("pulseaudio did not start")
            yield environment, server
        finally:
            server.kill()
            server.wait()
