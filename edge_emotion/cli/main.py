"""The entry point: it prepares the process, and runs a command.

It imports almost nothing before it has taken charge of Ctrl-C, which until then gives Python's traceback.
"""

import io
import os
import signal
import sys
import warnings

SERVICES = ("daemon", "bridge", "dashboard", "collect")
"""The commands that run unattended, and so must go on when nobody reads their messages."""


def main() -> None:
    interrupts = _Interrupts()
    try:
        interrupts.take_charge()
        _prepare_process()

        from edge_emotion.cli.group import commands

        commands(prog_name="edge-emotion")
    except SystemExit as leaving:
        interrupts.release()
        _exit_if_a_driver_hangs(leaving.code if isinstance(leaving.code, int) else 1)
        raise
    except BaseException:
        # An interrupt in the middle of an import can come out as any error, such as an ImportError.
        if not interrupts.came:
            raise
        interrupts.release()
        sys.exit("Aborted!")


class _Interrupts:
    """Turns Ctrl-C and SIGTERM into a KeyboardInterrupt, and remembers that one came."""

    came = False

    def take_charge(self) -> None:
        signal.signal(signal.SIGTERM, self._raise)
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # A shell's background job ignores it.
            signal.signal(signal.SIGINT, self._raise)
        sys.unraisablehook = self._raise_again_if_lost

    def release(self) -> None:
        """The command is over. From here on a signal ends the process, with no exception."""
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) == self._raise:
                signal.signal(number, signal.SIG_DFL)

    def _raise(self, *_: object) -> None:
        self.came = True
        raise KeyboardInterrupt

    def _raise_again_if_lost(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised in a finalizer, and each import runs some. Send it again."""
        if unraisable.exc_type is KeyboardInterrupt:
            signal.signal(signal.SIGALRM, self._raise)
            signal.setitimer(signal.ITIMER_REAL, 0.001)
        else:
            sys.__unraisablehook__(unraisable)


def _prepare_process() -> None:
    from edge_emotion.cli.streams import reopen_closed_streams, unblock_standard_error
    from edge_emotion.settings.environment import QUIET_VARIABLE, cache_folder

    reopen_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if len(sys.argv) > 1 and sys.argv[1] in SERVICES:
        unblock_standard_error()
    # The libraries read these as they load. Their thread pools cost more than they give on work this
    # small, and would begin before the lock-down. Their logs would tear the live view.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault(QUIET_VARIABLE, "1")
    # JetPack 6 has Python 3.10 and no other, so its users could do nothing about this.
    warnings.filterwarnings("ignore", "ai-edge-litert support for Python", FutureWarning)
    # The lock-down lets a process write nowhere else.
    os.environ.setdefault("CUDA_CACHE_PATH", str(cache_folder() / "cuda"))


def _exit_if_a_driver_hangs(status: int) -> None:
    """The libraries' own clean-up would hang or abort with the driver."""
    import threading
    from contextlib import suppress

    if any(thread.name in ("Camera", "Microphone") for thread in threading.enumerate()):
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
