"""Make the unit of a bridge or of the dashboard from the one template, and put it in place."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

from edge_emotion.daemon.listener import SYSTEM_SOCKET
from edge_emotion.daemon.systemd.installer import UNIT, Installer, shipped, system_unit
from edge_emotion.errors import ServiceError

TEMPLATE = "edge-emotion-client.service.template"
_SYSTEM_ONLY = re.compile(r"^# The rest is for a system unit alone.*?(?=^\[Install\])", re.MULTILINE | re.DOTALL)
Option = tuple[str, str | Path | None]
"""A flag and its value, which is a Path if it names a file to read."""


@dataclass(frozen=True)
class _Client:
    """How one client's unit differs from the others."""

    description: str
    command: str
    notifies: bool = True
    """Whether it tells systemd that it is ready and alive."""
    serves: bool = False
    """Whether it only listens, on its `--host`."""
    uses_dds: bool = False
    """DDS needs the network up at its start, lists interfaces through netlink, and makes code as it runs."""
    state_folder: str | None = None
    """The folder under /var/lib that a system unit may write to."""


_CLIENTS = {
    "mqtt": _Client("events to an MQTT broker", "bridge mqtt"),
    "ros2": _Client("faces and voices on the ROS4HRI topics", "bridge ros2", uses_dds=True),
    "prometheus": _Client("metrics for Prometheus", "bridge prometheus", serves=True),
    "dashboard": _Client(
        "the dashboard and the kiosk view",
        "dashboard",
        notifies=False,
        serves=True,
        state_folder="edge-emotion-dashboard",
    ),
}
CLIENTS = tuple(_CLIENTS)


def client_unit(name: str, options: Sequence[Option], user: bool, variables: Mapping[str, str] | None = None) -> str:
    """The text of a client's unit, for the system's manager or for a user's."""
    client = _CLIENTS[name]
    environment = [f"Environment={_quoted(_literal(f'{key}={value}'))}" for key, value in (variables or {}).items()]
    template = shipped(TEMPLATE)
    if user:
        template = _SYSTEM_ONLY.sub("", template)
    return Template(template).substitute(
        name=name,
        description=client.description,
        ordering="\n".join(_ordering(client, user)),
        service_lines="\n".join([*_service_lines(client, options, user), *environment]),
        system_lines="" if user else "\n".join(_system_lines(client, options)),
        wanted_by="default.target" if user else "multi-user.target",
    )


def _ordering(client: _Client, user: bool) -> list[str]:
    if user:
        return [f"After={UNIT}"]
    if client.uses_dds:
        return [f"After={UNIT} network-online.target", "Wants=network-online.target"]
    return [f"After={UNIT} network.target"]


def _service_lines(client: _Client, options: Sequence[Option], user: bool) -> list[str]:
    words = [_word(sys.executable), "-m edge_emotion", client.command]
    credentials = []
    for flag, value in options:
        words.append(flag)
        if isinstance(value, Path) and not user:
            # systemd reads the file as root, so the unit's own user needs no right to it.
            credentials.append(f"LoadCredential={flag[2:]}:{_literal(value)}")
            words.append(f"${{CREDENTIALS_DIRECTORY}}/{flag[2:]}")
        elif value is not None:
            words.append(_word(value))
    if "--socket" not in dict(options):
        words += ["--socket", "%t/edge-emotion/events.sock" if user else SYSTEM_SOCKET]
    start = ["Type=notify", "WatchdogSec=30"] if client.notifies and not user else ["Type=exec"]
    families = "AF_UNIX AF_INET AF_INET6" + (" AF_NETLINK" if client.uses_dds or user else "")
    return [*start, f"ExecStart={' '.join(words)}", *credentials, f"RestrictAddressFamilies={families}"]


def _system_lines(client: _Client, options: Sequence[Option]) -> list[str]:
    lines = re.findall(r"(?m)^BindReadOnlyPaths=.*", system_unit())[:1]  # Lets in the code, if it is under a home.
    if not client.uses_dds:
        lines.append("MemoryDenyWriteExecute=yes")
    if client.state_folder:
        lines += [f"StateDirectory={client.state_folder}", "StateDirectoryMode=0700"]
    given = dict(options)
    serves_loopback = client.serves and given.get("--host", "localhost") in ("localhost", "127.0.0.1", "::1")
    if serves_loopback or (client.uses_dds and "--network" not in given):
        lines += ["IPAddressDeny=any", "IPAddressAllow=localhost"]
    return lines


def _word(text: object) -> str:
    """One argument, in which systemd expands nothing."""
    return _quoted(_literal(text).replace("$", "$$"))


def _quoted(text: str) -> str:
    word = re.sub(r'["\\]', r"\\\g<0>", text)
    return word if re.fullmatch(r"[\w@%+=:,./-]+", word) else f'"{word}"'


def _literal(text: object) -> str:
    if not str(text).isprintable():
        raise ServiceError(f"A unit cannot hold {str(text)!r}. Leave out its control characters.")
    return str(text).replace("%", "%%")


class ClientInstaller(Installer):
    """Installs the daemon's unit, and adds and removes those of its clients."""

    def _file(self, name: str) -> Path:
        return self._unit.with_name(f"edge-emotion-{name}.service")

    def add(self, name: str, options: Sequence[Option], variables: Mapping[str, str] | None = None) -> None:
        """`variables` go into the unit's environment."""
        for flag, value in options:
            if isinstance(value, Path) and not (self._root or os.path.isfile(value)):
                raise ServiceError(f"There is no file {value}. Check {flag}.")
        if not (self._is_installed or self._dry_run):
            raise ServiceError(f"There is no {UNIT} yet. Run `edge-emotion service install{' --user' * self._user}`.")
        file = self._file(name)
        self._write(file, client_unit(name, options, self._user, variables))
        for order in (["daemon-reload"], ["enable", file.name], ["restart", file.name]):
            self._run(*self._systemctl, *order)
        journal = f"journalctl {'--user ' * self._user}-u {file.stem}"
        self._print_line("Nothing was changed." if self._dry_run else f"Added. See how it does with `{journal}`.")

    def installed(self) -> list[str]:
        return [name for name in CLIENTS if self._file(name).exists()]

    def remove(self, name: str) -> None:
        file = self._file(name)
        if not file.exists():
            self._print_line(f"Nothing to do: there is no {file}")
            return
        self._run(*self._systemctl, "disable", "--now", file.name)
        self._print_line(f"Remove {file}")
        if not self._dry_run:
            file.unlink()
        self._run(*self._systemctl, "daemon-reload")
