"""Environments of their own, for teachers and peers whose libraries clash with ours."""

import subprocess
import sys
from pathlib import Path

FACE_TEACHERS = ["mediapipe==0.10.21", "yuface==2023.5.1"]


def python_with(folder: Path, *installs: list[str]) -> Path:
    """The Python of an environment that is made once, with one `pip install` for each list of arguments."""
    python = folder / "bin/python"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for arguments in installs:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)
        (folder / "ready").touch()
    return python
