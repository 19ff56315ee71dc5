"""Real stand-ins for devices: MJPEG and RTSP servers on loopback, and a PulseAudio virtual microphone."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.support.results import wait_for


class NetworkCamera:
    """Serves pictures 30 times a second, with a sensor's noise. Set `fault` to break it, and to None to mend it."""

    def __init__(self, pictures):
        # Many, as only some frames are looked at, and those must not happen to be the same.
        random, pictures = np.random.default_rng(0), pictures * (37 if len(pictures) == 1 else 1)
        noisy = (cv2.add(each, random.integers(3, size=each.shape, dtype=np.uint8)) for each in pictures)
        self._jpegs = [cv2.imencode(".jpg", each, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes() for each in noisy]
        self._black = cv2.imencode(".jpg", 0 * pictures[0])[1].tobytes()
        self.fault, self.url, self.viewers = None, "", set()

    def serve(self, handler):
        if self.fault == "unplugged":
            return
        handler.send_response(200)
        if self.fault == "snapshot":
            handler.end_headers()
            handler.wfile.write(self._jpegs[0])
            return
        handler.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        handler.end_headers()
        self.viewers.add(handler)
        due = time.monotonic()
        with suppress(ConnectionError):
            while self.fault != "unplugged":
                self._jpegs.append(self._jpegs.pop(0) if self.fault != "frozen" else self._jpegs.pop())
                jpeg = self._black if self.fault == "black" else self._jpegs[0]
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                if self.fault != "hung":
                    handler.wfile.write(head.encode() + jpeg + b"\r\n")
                due = max(due + 1 / 30, time.monotonic())
                time.sleep(max(due - time.monotonic(), 0))
        self.viewers.remove(handler)


@contextmanager
def mjpeg_camera(*pictures):
    camera = NetworkCamera(pictures)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            camera.serve(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        camera.url = f"http://127.0.0.1:{server.server_port}/video"
        try:
            yield camera
        finally:
            camera.fault = "unplugged"
            server.shutdown()


@contextmanager
def rtsp_camera(pipeline, env=None, port=0):
    """Serves a GStreamer pipeline that ends in an RTP payloader at /camera, and yields the port."""
    command = ["/usr/bin/python3", Path(__file__).with_name("rtsp_server.py"), str(port), pipeline]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            yield int(server.stdout.readline() or pytest.skip("needs python3-gi and gir1.2-gst-rtsp-server-1.0"))
        finally:
            server.kill()


class SoundServer:
    """A PulseAudio of our own, whose default source hears what is played."""

    def __init__(self, home):
        self._home, self.process = home, None
        self.env = {**os.environ, "HOME": home, "XDG_RUNTIME_DIR": home, "PULSE_SERVER": f"unix:{home}/socket"}

    def start(self):
        modules = [
            "module-null-sink sink_name=room rate=48000 norewinds=1",
            f"module-native-protocol-unix socket={self._home}/socket auth-anonymous=1",
        ]
        command = [
            "pulseaudio",
            "-n",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            *(f"--load={each}" for each in modules),
        ]
        self.process = subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL)
        choose = ["pactl", "set-default-source", "room.monitor"]
        wait_for(lambda: subprocess.run(choose, env=self.env, capture_output=True).returncode == 0)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def play(self, file):
        subprocess.run(["paplay", "-d", "room", file], env=self.env, check=True)

    def listeners(self):
        listed = subprocess.run(
            ["pactl", "list", "short", "source-outputs"], env=self.env, capture_output=True, check=True
        )
        return len(listed.stdout.splitlines())


@contextmanager
def virtual_microphone():
    if not (shutil.which("pulseaudio") and shutil.which("paplay")):
        pytest.skip("needs pulseaudio, pulseaudio-utils, libasound2-plugins and libportaudio2")
    with tempfile.TemporaryDirectory() as home:
        server = SoundServer(home)
        try:
            server.start()
            yield server
        finally:
            server.kill()
