"""Put the unit of a bridge or of the dashboard in place, with the options that it was given."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from edge_emotion.daemon.listener import SYSTEM_SOCKET
from edge_emotion.daemon.systemd.installer import UNIT, Installer, shipped, system_unit
from edge_emotion.errors import ServiceError

CLIENTS = ("mqtt", "ros2", "prometheus", "dashboard")
Option = tuple[str, str | Path | None]
"""A flag and its value, which is a Path if it names a file to read."""


def _word(text: object) -> str:
    """One argument, in which systemd expands nothing."""
    word = re.sub(r'["\\]', r"\\\g<0>", _literal(text).replace("$", "$$"))
    return word if re.fullmatch(r"[\w@%+=:,./-]+", word) else f'"{word}"'


def _literal(text: object) -> str:
    if not str(text).isprintable():
        raise ServiceError(f"A unit cannot hold {str(text)!r}. Leave out its control characters.")
    return str(text).replace("%", "%%")


def _line(unit: str, key: str) -> str:
    return re.findall(rf"(?m)^{key}=.*", unit)[0]


def client_unit(name: str, options: Sequence[Option], user: bool) -> str:
    unit = shipped(f"edge-emotion-{name}.service")
    command = name if name == "dashboard" else f"bridge {name}"
    words, credentials = [_word(sys.executable), "-m edge_emotion", command], []
    for flag, value in options:
        if isinstance(value, Path) and not user:
            # systemd reads the file as root, so the unit's own user needs no right to it.
            credentials.append(f"LoadCredential={flag[2:]}:{_literal(value)}")
            words += [flag, f"${{CREDENTIALS_DIRECTORY}}/{flag[2:]}"]
        else:
            words += [flag] if value is None else [flag, _word(value)]
    if "--socket" not in dict(options):
        words += ["--socket", "%t/edge-emotion/events.sock" if user else SYSTEM_SOCKET]
    lines = {"ExecStart": "\n".join([f"ExecStart={' '.join(words)}", *credentials])}
    if user:
        unit, lines["Description"] = shipped("user/edge-emotion-client.service"), _line(unit, "Description")
    else:
        lines["BindReadOnlyPaths"] = _line(system_unit(), "BindReadOnlyPaths")
    if dict(options).get("--host", "localhost") not in ("localhost", "127.0.0.1", "::1"):
        unit = re.sub(r"(?m)^#.*\n(IPAddress.*\n)+", "", unit)
    for key, line in lines.items():
        unit = unit.replace(_line(unit, key), line, 1)
    return unit


class ClientInstaller(Installer):
    def _file(self, name: str) -> Path:
        return self._unit.with_name(f"edge-emotion-{name}.service")

    def add(self, name: str, options: Sequence[Option]) -> None:
        for flag, value in options:
            if isinstance(value, Path) and not (self._root or os.path.isfile(value)):
                raise ServiceError(f"There is no file {value}. Check {flag}.")
        if not (self._unit.exists() or self._dry_run):
            raise ServiceError(f"There is no {UNIT} yet. Run `edge-emotion service install{' --user' * self._user}`.")
        file = self._file(name)
        self._write(file, client_unit(name, options, self._user))
        for order in (["daemon-reload"], ["enable", file.name], ["restart", file.name]):
            self._run(*self._systemctl, *order)
        journal = f"journalctl {'--user ' * self._user}-u {file.stem}"
        self._say("Nothing was changed." if self._dry_run else f"Added. See how it does with `{journal}`.")

    def installed(self) -> list[str]:
        return [name for name in CLIENTS if self._file(name).exists()]

    def remove(self, name: str) -> None:
        file = self._file(name)
        if not file.exists():
            self._say(f"Nothing to do: there is no {file}")
            return
        self._run(*self._systemctl, "disable", "--now", file.name)
        self._say(f"Remove {file}")
        if not self._dry_run:
            file.unlink()
        self._run(*self._systemctl, "daemon-reload")
