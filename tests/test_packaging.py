"""The lock file, the licence list and the short lists of requirements must follow pyproject.toml."""

import os
import re
import subprocess
import sys
from importlib import metadata
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from edge_emotion import __version__

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).parents[1]
PACKAGING = ROOT / "packaging"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PROJECT = PYPROJECT["project"]
DEVICES = [
    {"python_version": python, "python_full_version": f"{python}.0", "platform_machine": machine}
    for python in ("3.10", "3.11", "3.12", "3.13")
    for machine in ("x86_64", "aarch64")
]
REMEDY = "Run packaging/update-lock."


def by_name(requirements, device):
    """Those that apply on this device."""
    applying = (each for each in requirements if not each.marker or each.marker.evaluate(device))
    return {canonicalize_name(each.name): each for each in applying}


def shipped_requirements():
    """The base, and each extra that a package may be built with."""
    extras = [lines for name, lines in PROJECT["optional-dependencies"].items() if name not in ("dev", "train")]
    requirements = [Requirement(line) for lines in (PROJECT["dependencies"], *extras) for line in lines]
    return [each for each in requirements if each.name != PROJECT["name"]]


def locked():
    """Each pin, with the lines below it: its hashes, and what asks for it."""
    entries = re.findall(r"(?m)^(\w.*?)(?: \\)?\n((?: .*\n)*)", (PACKAGING / "requirements.lock").read_text("utf-8"))
    return {Requirement(pin): below for pin, below in entries}


def version_of(pin):
    (specifier,) = pin.specifier
    return specifier.version


def test_the_lock_meets_each_requirement_on_each_device():
    all_pins = locked()
    for device in DEVICES:
        pins = by_name(all_pins, device)
        for name, requirement in by_name(shipped_requirements(), device).items():
            assert name in pins, f"{name} is not locked. {REMEDY}"
            assert version_of(pins[name]) in requirement.specifier, f"{pins[name]} is not {requirement}. {REMEDY}"


def test_the_lock_holds_nothing_that_is_no_longer_required():
    direct = {pin.name for pin, below in locked().items() if "(pyproject.toml)" in below}
    assert direct == {canonicalize_name(each.name) for each in shipped_requirements()}, REMEDY


def test_each_pin_has_hashes():
    assert [str(pin) for pin, below in locked().items() if "--hash=sha256:" not in below] == []


def test_the_licence_list_has_each_locked_version_and_no_other():
    table = (PACKAGING / "THIRD-PARTY.md").read_text("utf-8").partition("## Native")[0]
    rows = re.findall(r"(?m)^\| (\S+) \| (\d.*?) \| \S.* \|$", table)
    listed = {(name, version) for name, versions in rows for version in versions.split(", ")}
    pins = locked()
    on_linux = {(name, version_of(pin)) for device in DEVICES for name, pin in by_name(pins, device).items()}
    assert listed == on_linux, REMEDY


@pytest.mark.parametrize(
    ("file", "left_out"),
    [
        ("jetson.txt", {"onnxruntime", "opencv-python-headless"}),
        ("minimal.txt", {"av", "onnxruntime", "pillow", "pillow-heif"}),
    ],
)
def test_a_short_list_keeps_the_base_requirements_but_those_it_means_to_leave_out(file, left_out):
    lines = (PACKAGING / file).read_text("utf-8").splitlines()
    short_list = [Requirement(line) for line in lines if line and not line.startswith("#")]
    for device in DEVICES:
        base = by_name(map(Requirement, PROJECT["dependencies"]), device)
        listed = by_name(short_list, device)
        assert set(listed) == set(base) - left_out | {"ai-edge-litert"}
        for name in set(base) - left_out:
            assert set(base[name].specifier) <= set(listed[name].specifier), f"{file} must have {base[name]}"


def test_the_package_imports_nothing_that_only_developers_install():
    def distributions(requirements):
        return {canonicalize_name(Requirement(each).name) for each in requirements}

    extras = PROJECT["optional-dependencies"]
    for_users = [PROJECT["dependencies"], *(extras[name] for name in extras if name not in ("dev", "train"))]
    for_developers = distributions(extras["dev"] + extras["train"]) - distributions(chain(*for_users))
    source = "\n".join(file.read_text("utf-8") for file in (ROOT / "edge_emotion").rglob("*.py"))
    imported = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", source))
    providers = metadata.packages_distributions()
    assert {canonicalize_name(each) for name in imported for each in providers.get(name, [])} & for_developers == set()


def test_the_container_is_given_all_that_the_wheel_is_made_from():
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    sources = [*wheel["packages"], *wheel["force-include"], *PROJECT["license-files"], PROJECT["readme"]]
    let_through = re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text("utf-8"))
    assert {Path(source).parts[0] for source in sources} <= set(let_through)


def test_the_changelog_opens_with_this_version():
    assert re.findall(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[0] == __version__


def list_licences(folder, metadata, library=None):
    """Runs the tool on a folder with one package, whose wheel may hold a native library."""
    package = folder / "codec-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text(f"Name: codec\nVersion: 1.0\n{metadata}\n")
    if library:
        (folder / "codec.libs").mkdir()
        (folder / "codec.libs" / library).touch()
        (package / "RECORD").write_text(f"codec.libs/{library},,\n")
    return subprocess.run([sys.executable, PACKAGING / "licences.py", folder], capture_output=True, text=True)


def test_a_gpl_library_is_found_in_a_wheel_that_states_another_licence(tmp_path):
    listed = list_licences(tmp_path, "License-Expression: BSD-3-Clause", "libx264-0a1b2c3d.so.165").stdout
    assert "| codec | 1.0 | BSD-3-Clause |" in listed
    assert "| codec | x264 | GPL-2.0-or-later |" in listed
    assert "must keep to the GPL" in listed


@pytest.mark.parametrize(
    ("metadata", "library", "message"),
    [("", None, "codec states no licence"), ("License: MIT", "libnew-0a1b2c3d.so.1", "holds libnew-0a1b2c3d.so.1")],
)
def test_what_has_no_known_licence_stops_the_build(tmp_path, metadata, library, message):
    done = list_licences(tmp_path, metadata, library)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--arch", "armhf"], "amd64 or arm64"),
        (["--python", "3.8"], "3.10 or newer"),
        (["--extras"], "needs a value"),
        (["--extras", "mqtt,train"], "no extra train"),
        (["--extras", "ros2", "--arch", "arm64"], "no wheel for Arm"),
        (["--source", "nowhere"], "Give --source a checkout"),
        (["--fast"], "no option --fast"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_built(tmp_path, options, message):
    command = [PACKAGING / "build-deb", *options]
    done = subprocess.run(command, env={**os.environ, "OUTPUT": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []
