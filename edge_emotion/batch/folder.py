"""A folder with the results of each recording, which several runs and machines may share.

`NAME.json` is a recording's summary. It is written last, so it marks the recording as done, and its `run` says what
the results were made from: the format's `version`, the recording's `source` path, SHA-256 digests of its content
(`input`) and of the settings and models (`setup`), and the digest of each of the other `files`, by ending.
"""

import errno
import fcntl
import hashlib
import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from edge_emotion import __version__
from edge_emotion.batch.reading import ENDINGS, PLOT, FileResults
from edge_emotion.errors import EdgeEmotionError, InputError
from edge_emotion.events import Summary
from edge_emotion.outputs.kinds import Kind
from edge_emotion.outputs.saving import PendingFolder
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.settings.fields import DAEMON_SETTINGS, REPLY_SETTINGS

VERSION = 1
SUMMARY = ".json"
LOCK_FILE = ".edge-emotion.lock"
WITHOUT_EFFECT = {"format", "threads", "privacy", "strict", "store", "name", "site", *DAEMON_SETTINGS, *REPLY_SETTINGS}
"""The settings that cannot change a recording's results."""
ANY_FILE = Kind("result", beginning=".*")
"""Whether a result may be replaced is decided here, by its digest."""


@dataclass(frozen=True)
class Run:
    version: int
    source: str
    input: str
    setup: str
    files: dict[str, str]


def setup_digest(settings: Settings, cropped: bool) -> str:
    """Models count by their content, so that machines which keep them in different places agree."""
    values = {name: value for name, value in vars(settings).items() if name not in WITHOUT_EFFECT}
    values["models"] = Bundle.of(settings).manifest
    values["adaptation"] = settings.adaptation and _file_digest(settings.adaptation)
    return _digest(json.dumps([__version__, cropped, values], sort_keys=True).encode())


class ResultsFolder:
    """Make it before the lock-down. A recording is claimed with a lock that cannot outlive its process."""

    def __init__(self, path: str, setup: str, inputs: Iterable[str], overwrite: bool) -> None:
        self._writer = PendingFolder(path, overwrite=True)
        self._path = Path(path)
        self._setup = setup
        self._inputs = {os.path.realpath(each) for each in inputs}
        self._overwrite = overwrite
        self._input_digests: dict[str, str] = {}
        try:
            self._locks = os.open(self._path / LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise EdgeEmotionError(f"{self._path / LOCK_FILE} cannot be opened: {error.strerror}. Mend that.") from None

    def close(self) -> None:
        self._writer.__exit__()
        os.close(self._locks)

    def claim(self, name: str, wait: bool) -> bool:
        """Take this recording. Unless it is to `wait`, it gives False if another process has it."""
        try:
            fcntl.lockf(self._locks, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB), 1, _lock_place(name))
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EAGAIN):
                return False
            message = f"Files in {self._path} cannot be locked: {error.strerror}. Choose another folder for --out."
            raise EdgeEmotionError(message) from None
        return True

    def release(self, name: str) -> None:
        self._input_digests.pop(name, None)
        fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, _lock_place(name))

    def check(self, path: str, name: str, endings: Collection[str]) -> tuple[Summary | None, list[str]]:
        """The summary if this recording is done, and the endings to write if not: these, and any that it had before.

        Raises `InputError` if its results would replace something else.
        """
        self._input_digests[name] = _file_digest(path)
        summary, run = self._stored(name)
        if run is None or summary is None:
            if self._file(name, SUMMARY).exists():
                self._refuse(self._file(name, SUMMARY), "is not a summary that this release wrote")
            return None, list(endings)
        if run.input != self._input_digests[name] and run.source != os.path.realpath(path):
            self._refuse(self._file(name, SUMMARY), f"is of another recording, {run.source}")
        is_current = (run.input, run.setup) == (self._input_digests[name], self._setup)
        if is_current and all(ending in run.files and self._file(name, ending).exists() for ending in endings):
            return replace(summary, path=path), []
        return None, [ending for ending in ENDINGS if ending in endings or ending in run.files]

    def save(self, path: str, name: str, results: FileResults) -> None:
        """Raises `InputError`, and writes nothing, if a file that someone has changed would be replaced."""
        _, earlier = self._stored(name)
        digests = {ending: _digest(content) for ending, content in results.contents.items()}
        changed = [ending for ending in digests if self._needs_writing(name, ending, digests[ending], earlier)]
        for ending in changed:
            self._write(name, ending, results.contents[ending])
        run = Run(VERSION, os.path.realpath(path), self._input_digests[name], self._setup, digests)
        self._write(name, SUMMARY, (json.dumps({**results.outcome.to_dict(), "run": asdict(run)}) + "\n").encode())

    def read(self, name: str, ending: str) -> bytes:
        return self._file(name, ending).read_bytes()

    def _needs_writing(self, name: str, ending: str, digest: str, earlier: Run | None) -> bool:
        file = self._file(name, ending)
        if not file.exists():
            return True
        found = _file_digest(file)
        written = earlier.files.get(ending) if earlier else None
        if found == digest or (written == digest and not self._overwrite):
            return False
        if found != written:
            self._refuse(file, "has been changed" if written else "is not an earlier result")
        return True

    def _refuse(self, file: Path, cause: str) -> None:
        if not self._overwrite or not file.is_file() or os.path.realpath(file) in self._inputs:
            raise InputError(
                f"{file} {cause}, so it was left as it is. Move it, choose another --out, or give --overwrite."
            )

    def _stored(self, name: str) -> tuple[Summary | None, Run | None]:
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads(self.read(name, SUMMARY))
            run = Run(**stored["run"])
            if run.version == VERSION and isinstance(run.files, dict):
                return Summary.from_dict(stored), run
        return None, None

    def _file(self, name: str, ending: str) -> Path:
        file = self._path / f"{name}{ending}"
        is_an_input = ending == PLOT and os.path.realpath(file) in self._inputs
        return self._path / f"{name}.plot{ending}" if is_an_input else file

    def _write(self, name: str, ending: str, content: bytes) -> None:
        self._writer.begin(str(self._file(name, ending).relative_to(self._path)), ANY_FILE)
        self._writer.write(content)
        self._writer.finish()


def _lock_place(name: str) -> int:
    """The byte of the lock file that stands for this recording."""
    return int(_digest(os.fsencode(name.casefold()))[:14], 16)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _file_digest(path: str | Path) -> str:
    """Empty for what is not a file that can be read. Reading the recording then says why."""
    digest = hashlib.sha256()
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError:
        return ""
    return digest.hexdigest()
