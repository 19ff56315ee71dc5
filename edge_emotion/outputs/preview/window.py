"""The preview in a window, through Tk, as the base install's OpenCV has no windows."""

import gc
import os
import re
import signal
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from edge_emotion.errors import EdgeEmotionError
from edge_emotion.events import Event
from edge_emotion.outputs.preview.scene import Scene

TITLE = "edge-emotion preview"
REDRAW_SECONDS = 1 / 30
COLOUR = "#ffe14d"
FONT = ("Helvetica", 13, "bold")


def _local_display() -> str | None:
    """The number of the X display, if it is on this machine. One that ssh forwards is named localhost:10."""
    match = re.fullmatch(r"(?:unix/?)?:(\d+)(\.\d+)?", os.environ.get("DISPLAY", ""))
    for start in ("", "\0") if match else ():
        with socket.socket(socket.AF_UNIX) as caller:
            if match and caller.connect_ex(f"{start}/tmp/.X11-unix/X{match[1]}") == 0:
                return match[1]
    return None


def why_no_window() -> str | None:
    if not os.environ.get("DISPLAY"):
        return "there is no display"
    if _local_display() is None:
        return "DISPLAY names no display of this machine, and the picture is not sent to another"
    try:
        import tkinter  # noqa: F401
    except ImportError:
        return "this Python has no tkinter (sudo apt install python3-tk)"
    return None


class WindowScreen:
    """Draws the preview in a window. Tk has its own thread, so that the window answers during a pause."""

    on_stdout = False

    def take(self, event: Event) -> None:
        """The scene holds all that the window shows."""

    @contextmanager
    def showing(self, scene: Scene) -> Iterator[None]:
        opened = Future[None]()
        done = threading.Event()

        def run() -> None:
            _run(scene, opened, done)
            gc.collect()  # Tk aborts if another thread frees it.

        thread = threading.Thread(target=run, name="Preview", daemon=True)
        thread.start()
        try:
            opened.result()
            yield
        finally:
            done.set()
            thread.join(5)


def _run(scene: Scene, opened: Future[None], done: threading.Event) -> None:
    import tkinter

    try:
        root = tkinter.Tk(f"unix/:{_local_display()}")  # Named so, Xlib does not fall back on TCP.
    except tkinter.TclError as error:
        opened.set_exception(EdgeEmotionError(f"The window cannot be opened ({error}). Try --preview terminal."))
        return
    opened.set_result(None)
    root.title(TITLE)
    canvas = tkinter.Canvas(root, width=640, height=480, background="black", highlightthickness=0)
    canvas.pack(fill="both", expand=True)
    photo = tkinter.PhotoImage(master=root)
    drawn = None

    def end_stream(*_: object) -> None:
        os.kill(os.getpid(), signal.SIGINT)

    root.protocol("WM_DELETE_WINDOW", end_stream)
    for key in ("q", "<Escape>"):
        root.bind(key, end_stream)
    while not done.wait(REDRAW_SECONDS):
        if drawn != (now := (scene.version, scene.paused, canvas.winfo_width(), canvas.winfo_height())):
            drawn = now
            _draw(scene, canvas, photo)
        root.update()
    root.destroy()


def _draw(scene: Scene, canvas: Any, photo: Any) -> None:
    width = canvas.winfo_width()
    height = canvas.winfo_height()
    canvas.delete("all")
    if (picture := scene.fitted(width, height)) is None:
        photo.configure(data="")
        photo.blank()
        canvas.create_text(width / 2, height / 2, text=scene.caption, width=0.9 * width, fill="white", font=FONT)
        return
    rows, columns = picture.shape
    photo.configure(
        width=columns, height=rows, format="ppm", data=b"P5 %d %d 255 " % (columns, rows) + picture.tobytes()
    )
    canvas.create_image(0, 0, image=photo, anchor="nw")
    for left, top, right, bottom, text in scene.tags(columns, rows):
        canvas.create_rectangle(left, top, right, bottom, outline="black", width=4)
        canvas.create_rectangle(left, top, right, bottom, outline=COLOUR, width=2)
        words = canvas.create_text(left - 2, max(top - 3, 24), text=f" {text} ", anchor="sw", fill=COLOUR, font=FONT)
        canvas.move(words, min(columns - canvas.bbox(words)[2], 0), 0)
        canvas.tag_lower(canvas.create_rectangle(canvas.bbox(words), fill="black", width=0), words)
    canvas.move("all", (width - columns) // 2, (height - rows) // 2)
