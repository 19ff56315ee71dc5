"""What holds for every command: its help, colours, completion, and what it says of a missing extra."""

import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import click
import cv2
import pytest

from edge_emotion import __version__
from edge_emotion.cli.commands.bridge import NEEDS
from edge_emotion.cli.group import commands
from edge_emotion.settings.installation import EXTRAS
from tests.support.bridges import free_port, program
from tests.support.daemon import daemon
from tests.support.results import COMMAND, run

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])(?:;\d+)*m")


def walk(command, *names):
    context = click.Context(command, info_name=" ".join(("edge-emotion", *names)))
    yield " ".join(names), command.get_help(context)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from walk(command.get_command(context, name), *names, name)


HELP = dict(walk(commands))


@pytest.mark.parametrize("name", list(filter(None, HELP)))
def test_each_help_has_an_example_and_its_flags_exist(name):
    examples = re.findall(rf'(?m)^ .*edge-emotion(?:\)")? ({name}\b[^|>&#\n]*)', HELP[name])
    assert examples
    for example in examples:
        called = max((each for each in HELP if f"{example} ".startswith(f"{each} ")), key=len)
        if called != "service add":  # Its flags are another command's.
            options = HELP[called].split("Options:")[1]
            assert all(re.search(rf"{flag}(?![\w-])", options) for flag in re.findall(r" (--[\w-]+)", example)), example


def test_the_version_is_the_packages():
    assert run("--version").stdout == f"edge-emotion, version {__version__}\n"


def on_a_terminal(arguments, folder, **env):
    ours, theirs = pty.openpty()
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm-256color"} | env
    with subprocess.Popen(
        [*COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=folder
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", 0) as terminal:
            while received := terminal.read(65536):
                shown += received
    return process.returncode, shown.decode()


SHOWING = {
    "stream": "--demo --duration 0.5",
    "analyze": "smile.png",
    "text": "'What a lovely day'",
    "reply": "'What a lovely day'",
    "evaluate": "corpus.csv",
    "watch": "--socket s --duration 0.5",
    "service": "status --socket s",
    "devices": "",
    "doctor": "--privacy",
    "bench": "--size 480p --faces 0 --duration 0.1 --backend onnxruntime",
    "models": "",
    "report": "log",
}
PLAIN = ("daemon", "dashboard", "bridge", "collect", "adapt", "erase")
"""These write only plain lines."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, smile):
    folder = tmp_path_factory.mktemp("colour")
    cv2.imwrite(str(folder / "smile.png"), smile)
    (folder / "corpus.csv").write_text("path,label\nsmile.png,happy\n")
    with daemon("--demo", "--loop", "--profile", "eco", "--log-dir", folder / "log", path=folder / "s"):
        yield folder


@pytest.mark.parametrize("name", [name for name in HELP if name and " " not in name and name not in PLAIN])
def test_no_color_is_honoured(folder, name):
    status, shown = on_a_terminal([name, *shlex.split(SHOWING[name])], folder, NO_COLOR="1")
    assert status == 0 or name == "doctor", shown
    assert shown.strip()
    assert not COLOUR.search(shown)


def test_without_no_color_there_are_colours(folder):
    assert COLOUR.search(on_a_terminal(["stream", *SHOWING["stream"].split()], folder)[1])


SHELLS = {
    "bash": """eval "$(_EDGE_EMOTION_COMPLETE=bash_source edge-emotion)"
        COMP_WORDS=(edge-emotion bridge mqtt --pass) COMP_CWORD=3
        _edge_emotion_completion edge-emotion; echo "${COMPREPLY[@]}" """,
    # Outside its line editor, zsh has nowhere to show a completion, so `_describe` prints it.
    "zsh": """autoload -Uz compinit; compinit -D -u; eval "$(_EDGE_EMOTION_COMPLETE=zsh_source edge-emotion)"
        _describe() { print -rl -- ${(P)3} }; words=(edge-emotion bridge mqtt --pass) CURRENT=4
        $_comps[edge-emotion]""",
    "fish": """_EDGE_EMOTION_COMPLETE=fish_source edge-emotion | source
        complete -C 'edge-emotion bridge mqtt --pass'""",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_the_shell_completes_a_flag(tmp_path, shell):
    (tmp_path / "edge-emotion").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (tmp_path / "edge-emotion").chmod(0o755)
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    done = subprocess.run([program(shell), "-c", SHELLS[shell]], env=env, capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith("--password-file"), done.stderr


@pytest.mark.parametrize("name", NEEDS)
def test_a_bridge_without_its_extra_names_the_command_that_adds_it(tmp_path, name):
    without = f"import sys; sys.modules['{NEEDS[name]}'] = None; from edge_emotion.cli.main import main; main()"
    own = {
        "mqtt": ["--broker", f"127.0.0.1:{free_port()}"],
        "ros2": ["--localhost-only"],
        "prometheus": ["--port", "0"],
    }[name]
    arguments = ["bridge", name, "--socket", tmp_path / "s", *own]
    done = subprocess.run([sys.executable, "-c", without, *arguments], capture_output=True, text=True, timeout=60)
    assert (done.returncode, f"install {shlex.join(EXTRAS[name])}" in done.stderr) == (1, True)
