"""The advice for a missing library, for each way in which edge-emotion may have been installed."""

import shlex
import sys
from pathlib import Path

import pytest

from edge_emotion import EdgeEmotionError
from edge_emotion.settings import installation
from edge_emotion.settings.environment import require
from edge_emotion.settings.installation import EXTRAS, how_to_add, how_to_add_extra

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

JETPACK = {"numpy": "1.26.4", "onnxruntime-gpu": "1.23.0"}


@pytest.fixture
def installed(monkeypatch):
    """The versions of the packages in an environment that has pip, and is the user's own."""
    versions = {"numpy": "2.2.0"}
    monkeypatch.setattr(installation, "installed_version", versions.get)
    monkeypatch.setattr(installation, "find_spec", lambda _: True)
    monkeypatch.setattr(sys, "base_prefix", sys.prefix)
    return versions


def commands(advice):
    return [shlex.split(each) for each in advice.partition("Run: ")[2].split(" && ")]


def test_the_extras_are_those_of_the_package():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    declared = project["optional-dependencies"]

    def expanded(extra):
        for each in declared[extra]:
            yield from expanded(each.partition("[")[2][:-1]) if each.startswith("edge-emotion[") else [each]

    assert {extra: tuple(expanded(extra)) for extra in declared.keys() - {"dev", "train"}} == EXTRAS


@pytest.mark.parametrize("extra", EXTRAS)
def test_the_advice_names_this_python_and_the_packages_and_no_folder(installed, extra):
    with pytest.raises(EdgeEmotionError) as raised:
        require("no_such_module", extra)
    assert commands(str(raised.value)) == [[sys.executable, "-m", "pip", "install", *EXTRAS[extra]]]


def test_on_a_jetson_the_advice_keeps_numpy_1_and_the_gpus_onnxruntime(installed):
    installed.update(JETPACK)
    assert commands(how_to_add_extra("mqtt"))[0][4:] == ["paho-mqtt>=2"]
    assert commands(how_to_add("ai-edge-litert"))[0][4:] == ["ai-edge-litert>=1.2", "numpy<2"]
    others, piper = commands(how_to_add_extra("reply"))
    assert "numpy<2" in others
    assert not any("piper" in each for each in others)
    assert piper[4:] == ["--no-deps", "piper-tts>=1.3"]


@pytest.mark.parametrize(("by_uv", "start"), [(True, ["uv", "pip", "install"]), (False, ["pip", "--python"])])
def test_an_environment_without_pip_is_filled_from_outside(installed, monkeypatch, by_uv, start):
    monkeypatch.setattr(installation, "find_spec", lambda _: None)
    monkeypatch.setattr(installation, "_made_by_uv", lambda: by_uv)
    (command,) = commands(how_to_add_extra("mqtt"))
    assert command[: len(start)] == start
    assert sys.executable in command


@pytest.mark.parametrize(("is_debian", "said"), [(True, "--extras litert,mqtt"), (False, "EXTRAS=litert,mqtt")])
def test_a_package_or_container_is_built_again_with_the_extras_it_had(
    installed, monkeypatch, tmp_path, is_debian, said
):
    installed["ai-edge-litert"] = "2.0"
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(installation, "PACKAGED", tmp_path)
    monkeypatch.setattr(installation, "DPKG_RECORD", tmp_path if is_debian else tmp_path / "none")
    assert said in how_to_add_extra("mqtt")
    assert "pip" not in how_to_add_extra("mqtt") + how_to_add("onnxruntime")
