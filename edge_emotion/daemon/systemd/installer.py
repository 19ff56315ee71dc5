"""Put the shipped units in place, with the paths of this installation."""

import grp
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from edge_emotion.errors import ServiceError
from edge_emotion.settings.installation import packaged_as

UNIT = "edge-emotion.service"
PACKAGE = Path(__file__).resolve().parents[2]
HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")
"""What the system unit does not see, unless it is bound in."""


def shipped(name: str) -> str:
    """Inside the package in a wheel, beside it in a checkout."""
    folder = PACKAGE / "systemd" if (PACKAGE / "systemd").is_dir() else PACKAGE.parent / "systemd"
    return (folder / name).read_text("utf-8")


def _quoted(path: object) -> str:
    text = str(path).replace("%", "%%")
    if re.search(r"""["'\\$:\x00-\x1f]""", text):
        raise ServiceError(f"systemd cannot run anything from {path}. Install into a folder with a plainer name.")
    return f'"{text}"' if " " in text else text


def _existing_groups(*names: str) -> str:
    """A group that the system lacks would keep the unit from starting."""
    return " ".join(name for name in names if name in {group.gr_name for group in grp.getgrall()})


def system_unit() -> str:
    code = PACKAGE if (PACKAGE / "systemd").is_dir() else PACKAGE.parent
    libraries = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    if any(not Path(path).is_relative_to(sys.prefix) and path.startswith(HIDDEN) for path in libraries):
        raise ServiceError("A system unit cannot use packages of one user. Install into a virtual environment.")
    needed = {Path(each) for each in (sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parents[2], code)}
    hidden = [path for path in needed if any(path.is_relative_to(each) for each in HIDDEN)]
    outermost = sorted(path for path in hidden if not any(other in path.parents for other in hidden))
    unit = _with_command(shipped(UNIT))
    unit = _with(unit, "SupplementaryGroups", _existing_groups("video", "audio"))
    return _with(unit, "BindReadOnlyPaths", " ".join(map(_quoted, outermost)))


def jetson_drop_in() -> str:
    """An empty SupplementaryGroups would take the unit's own groups away, so without the group the line goes."""
    drop_in = shipped("jetson.conf")
    return drop_in if _existing_groups("render") else re.sub(r"(?m)^#.*\nSupplementaryGroups=.*\n", "", drop_in)


def _with(unit: str, key: str, value: str) -> str:
    return re.sub(rf"(?m)^{key}=.*", lambda _: f"{key}={value}", unit, count=1)


def _with_command(unit: str) -> str:
    return re.sub(r"(?m)^ExecStart=\S+", lambda _: f"ExecStart={_quoted(sys.executable)} -m edge_emotion", unit)


def _write_whole(file: Path, text: str) -> None:
    """A full disk or a power cut leaves the old file or the new one, and never an empty one."""
    draft = file.with_name(f".{file.name}.new")
    try:
        with draft.open("w", encoding="utf-8") as opened:
            opened.write(text)
            opened.flush()
            os.fsync(opened.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


class Installer:
    """Writes and removes the daemon's unit, its account and its settings file, and tells systemd."""

    def __init__(self, user: bool, root: Path | None, dry_run: bool, print_line: Callable[[str], None]) -> None:
        self._user = user
        self._root = root
        self._dry_run = dry_run
        self._print_line = print_line
        base = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") if user else Path("/etc")
        base = root / base.relative_to("/") if root else base
        self._unit = base / "systemd" / ("user" if user else "system") / UNIT
        self._drop_in = self._unit.with_name(f"{UNIT}.d") / "jetson.conf"
        self._account = base / "sysusers.d/edge-emotion.conf"
        self._settings = base / "edge-emotion/settings.toml"
        self._packaged = not user and not root and packaged_as() == "Debian package"
        """Whether the package has put the unit and the account in place. They are then not ours to write."""
        self._systemctl = ["systemctl", "--user"] if user else ["systemctl"]
        if not dry_run and not root:
            if not user and os.geteuid() != 0:
                raise ServiceError("The system's unit needs root. Run this with sudo, or add --user or --dry-run.")
            if not os.path.isdir("/run/systemd/system") or not shutil.which("systemctl"):
                raise ServiceError(
                    "systemd is not running here. Start `edge-emotion daemon` another way, or use --root."
                )

    @property
    def _is_installed(self) -> bool:
        return self._packaged or self._unit.exists()

    def install(self, jetson: bool | None) -> None:
        if self._user:
            self._write(self._unit, _with_command(shipped(f"user/{UNIT}")))
        elif not self._packaged:
            self._write(self._unit, system_unit())
            self._write(self._account, shipped("sysusers.conf"))
        if jetson is None:
            jetson = os.path.exists("/etc/nv_tegra_release") and not self._packaged
        if jetson and not self._user:
            self._write(self._drop_in, jetson_drop_in())
        if self._settings.exists():
            self._print_line(f"Keep {self._settings}")
        else:
            self._write(self._settings, shipped("settings.toml"))
        if not self._user:
            self._run("systemd-sysusers", self._account.name)
        self._run(*self._systemctl, "daemon-reload")
        self._run(*self._systemctl, "enable", UNIT)
        self._run(*self._systemctl, "restart", UNIT)
        join = "" if self._user else " To let a user read events and the log: sudo usermod -aG edge-emotion NAME"
        done = "The files are written" if self._root else "It is running; see it with `edge-emotion watch`"
        self._print_line("Nothing was changed." if self._dry_run else f"{done}.{join}")

    def uninstall(self) -> None:
        if not self._is_installed:
            self._print_line(f"Nothing to do: there is no {self._unit}")
            return
        self._run(*self._systemctl, "disable", "--now", UNIT)
        written = (self._drop_in,) if self._packaged else (self._unit, self._drop_in, self._account)
        for file in filter(Path.exists, written):
            self._print_line(f"Remove {file}")
            if not self._dry_run:
                file.unlink()
        if not self._dry_run:
            with suppress(OSError):  # It may hold the operator's own drop-ins.
                self._drop_in.parent.rmdir()
        self._run(*self._systemctl, "daemon-reload")
        self._print_line(
            "Nothing was changed." if self._dry_run else f"Removed. {self._settings} and any event log are kept."
        )

    def _write(self, file: Path, text: str) -> None:
        self._print_line(f"Write {file}")
        if self._dry_run:
            self._print_line("".join(f"    {line}\n" for line in text.splitlines()))
            return
        mask = os.umask(0o022)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            _write_whole(file, text)
        except OSError as error:
            remedy = "Check its folder's permissions, and that the disk has room."
            raise ServiceError(f"{file} cannot be written: {error.strerror}. {remedy}") from None
        finally:
            os.umask(mask)

    def _run(self, *command: str) -> None:
        self._print_line(f"{'On the device, run' if self._root else 'Run'} {shlex.join(command)}")
        if not self._dry_run and not self._root and subprocess.run(command).returncode:
            journal = f"journalctl {'--user ' * self._user}-u {UNIT}"
            raise ServiceError(f"`{shlex.join(command)}` failed. See why with `{journal}`, and run this again.")
