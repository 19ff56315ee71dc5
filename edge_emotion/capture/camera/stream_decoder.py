"""H.264 and H.265 from a live stream, without lag.

A decoder that reads the stream itself, and is too slow, leaves seconds of video waiting in the kernel's buffers. So
one thread only receives, and the camera's thread decodes what `PacketQueue` lets through.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from edge_emotion.capture.camera.packet_queue import LATE_SECONDS, Packet, PacketQueue
from edge_emotion.capture.camera.reader import Reader
from edge_emotion.capture.packets import MAX_PIXELS


class StreamDecoder(Reader):
    """Decodes the packets of an OpenCV capture that is in raw mode, and takes charge of that capture."""

    def __init__(self, capture: cv2.VideoCapture, codec: str, on_waiting: Callable[[str], None]) -> None:
        """`on_waiting` is called, on any thread, for each packet: with `key frame` or `decoder` as what we wait for."""
        self._capture = capture
        self._on_waiting = on_waiting
        self._queue = PacketQueue()
        self._decoder: Any = av.CodecContext.create(codec, "r")
        self._decoder.thread_count = 1
        self._decoder.options = {"max_pixels": str(MAX_PIXELS)}
        self._decoder.extradata = _extradata(capture)
        self._reformatter = VideoReformatter()
        self._frames: deque[av.VideoFrame] = deque()
        self._frame: av.VideoFrame | None = None
        self._late = 0
        self._lost_before = 0
        self._behind = False
        self._interrupted = False
        self._receiver = threading.Thread(target=self._receive, name="Camera", daemon=True)
        self._receiver.start()

    def _receive(self) -> None:
        try:
            while not self._interrupted and self._capture.grab():
                delivered, content = self._capture.retrieve()
                if delivered:
                    is_key = bool(self._capture.get(cv2.CAP_PROP_LRF_HAS_KEY_FRAME))
                    self._queue.put(Packet(content.tobytes(), is_key, time.monotonic()))
                    self._on_waiting("decoder" if self._behind else "key frame")
        except cv2.error:
            pass  # The stream has ended, like any other that breaks.
        finally:
            self._queue.end()
            self._capture.release()

    def grab(self) -> bool:
        while not self._frames:
            if self._interrupted or (packet := self._queue.take()) is None:
                return False
            frames = self._decode(packet)
            self._behind = time.monotonic() - packet.arrived > LATE_SECONDS
            if self._behind:
                self._late += len(frames)
            else:
                self._frames.extend(frames)
        self._frame = self._frames.popleft()
        return True

    def _decode(self, packet: Packet) -> list[av.VideoFrame]:
        try:
            return [frame for frame in self._decoder.decode(av.Packet(packet.content)) if not frame.is_corrupt]
        except av.FFmpegError:
            return []  # It is damaged, or it came before the first key frame.

    def retrieve(self, slot: np.ndarray | None) -> np.ndarray | None:
        """The brightness alone, which is all that the models see."""
        if self._frame is None:
            return None
        return self._reformatter.reformat(self._frame, format="gray", threads=1).to_ndarray().copy()

    def take_dropped(self) -> int:
        before = self._lost_before
        self._lost_before = self._late + self._queue.dropped
        return self._lost_before - before

    def interrupt(self) -> None:
        self._interrupted = True
        self._queue.end()

    def close(self) -> None:
        self.interrupt()
        self._frames.clear()
        self._frame = None
        self._decoder = None  # It holds reference pictures.
        self._queue.clear()
        self._receiver.join()
        self._queue.clear()


def _extradata(capture: cv2.VideoCapture) -> bytes | None:
    """The parameter sets that came with the stream's description. Some cameras never repeat them in the stream."""
    delivered, content = capture.retrieve(flag=int(capture.get(cv2.CAP_PROP_CODEC_EXTRADATA_INDEX)))
    # For an MP4 or FLV container, OpenCV puts them before each key frame, and these are in another layout.
    return content.tobytes() if delivered and content is not None and content.tobytes().startswith(b"\0\0") else None
