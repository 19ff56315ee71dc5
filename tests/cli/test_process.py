"""Closed streams, errors of the operating system and an early Ctrl-C each give a plain message."""

import errno
import os
import subprocess
import sys

import click
import pytest

import edge_emotion
from edge_emotion.cli.group import _explained
from tests.support.results import COMMAND


@pytest.mark.parametrize("argument", ["--help", "models"])
@pytest.mark.parametrize(("redirection", "said"), [(">&-", "output is closed"), (">/dev/full", "room on the disk")])
def test_output_that_goes_nowhere_is_an_error_with_its_cause(argument, redirection, said):
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "-", *COMMAND, argument], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert said in done.stderr


def test_a_command_works_with_its_input_and_standard_error_closed():
    done = subprocess.run(["sh", "-c", '"$@" <&- 2>&-', "-", *COMMAND, "--version"], capture_output=True, text=True)
    assert (done.returncode, "version" in done.stdout) == (0, True)


@pytest.mark.parametrize("number", [errno.EMFILE, errno.EACCES, errno.ENOMEM, errno.ECONNRESET, errno.EPIPE])
def test_an_error_that_is_not_the_disks_is_not_blamed_on_it(number, capfd):
    failure = _explained(OSError(number, os.strerror(number), "a.txt"))
    assert isinstance(failure, click.ClickException)
    assert failure.message.startswith(f"{os.strerror(number)}: a.txt. ")
    assert "disk" not in failure.message


INTERRUPTED = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # Tests that run as a background job ignore it.
class Finalizer:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        {action}
sys.addaudithook(interrupt)
from edge_emotion.cli.main import main
main()
"""


@pytest.mark.parametrize("module", ["dataclasses", "click", "edge_emotion.errors", "numpy"])
@pytest.mark.parametrize("action", ["signal.raise_signal(signal.SIGINT)", "Finalizer()"])
def test_ctrl_c_while_the_command_loads_ends_it_with_no_traceback(module, action):
    program = INTERRUPTED.format(module=module, action=action)
    done = subprocess.run([sys.executable, "-c", program, "stream", "--demo"], capture_output=True, text=True)
    assert (done.stderr.strip(), done.stdout) in (("Aborted!", ""), ("", ""))


def test_every_public_name_loads_on_use():
    assert all(hasattr(edge_emotion, name) for name in edge_emotion.__all__)
    assert set(edge_emotion.__all__) <= set(dir(edge_emotion))
