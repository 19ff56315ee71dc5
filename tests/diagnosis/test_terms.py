"""The terms that `models` shows, and the shipped models that a bundle of one's own falls back on."""

import json
import shutil

import pytest
from click.testing import CliRunner

from edge_emotion import ModelError
from edge_emotion.cli.commands import models as command
from edge_emotion.diagnosis.terms import describe_terms
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.runtime.bundle import Bundle, shipped_folder
from tests.support.results import run

READERS = {"text": WordsReader, "units": UnitsReader}


@pytest.fixture
def own(tmp_path):
    """Makes a bundle without the text and units models, whose manifest is then changed."""

    def own(change=lambda manifest: None):
        folder = shutil.copytree(shipped_folder(), tmp_path / "own", ignore=shutil.ignore_patterns("text.*", "units.*"))
        manifest = json.loads((folder / "manifest.json").read_text())
        for name in READERS:
            del manifest["models"][name]
        change(manifest)
        (folder / "manifest.json").write_text(json.dumps(manifest))
        return str(folder)

    return own


def shown_text(*arguments):
    return CliRunner().invoke(command.models, [*arguments, "--format", "pretty"]).output


def retrained(provenance):
    def change(manifest):
        manifest["models"]["voice"]["provenance"] = provenance
        for file in manifest["models"]["voice"]["files"].values():
            file["sha256"] = "0" * 64

    return change


def test_the_shipped_models_show_their_data_and_that_they_may_not_be_sold():
    (shown,) = run("models").events
    assert all(model["shipped"] for model in shown["models"])
    text = shown_text()
    assert text.count("NOT FOR COMMERCIAL USE") == len(shown["models"])
    assert "scenes/wider (WIDER FACE: CC BY-NC-ND)" in text


@pytest.mark.parametrize(
    ("terms", "restricted"),
    [("CC BY-NC-SA", True), ("ImageNet: research use", True), ("Non-commercial", True), ("CC BY, since 2020", False)],
)
def test_a_model_of_ones_own_has_the_terms_of_its_own_data(own, terms, restricted):
    models, _ = describe_terms(own(retrained({"data": {"calls": terms}})))
    assert (models["voice"]["shipped"], models["voice"]["non_commercial_data"]) == (False, ["calls"] * restricted)
    assert models["detector"]["shipped"], "it was only copied"


@pytest.mark.parametrize("provenance", [None, "ours", {"data": ["calls"]}])
def test_a_model_whose_data_is_not_recorded_is_not_called_free(own, provenance):
    text = shown_text("--models", own(retrained(provenance)))
    assert "does not record its data" in text.partition("\nvoice:")[2]
    assert text.count("The shipped model is used in its place. NOT FOR COMMERCIAL USE.") == 2


@pytest.mark.parametrize("name", READERS)
def test_falling_back_on_a_shipped_model_is_said_once(own, caplog, name):
    folder = own()
    for _ in range(2):
        READERS[name](Bundle(folder))
    (warning,) = caplog.messages
    assert f"has no {name} model" in warning
    assert "not for commercial use" in warning


def test_the_command_shows_that_warning(own):
    done = run("text", "Thank you!", "--models", own())
    assert (done.returncode, done.stderr.count("not for commercial use")) == (0, 1)


@pytest.mark.parametrize("name", READERS)
def test_a_manifest_can_forbid_the_fallback(own, name):
    folder = own(lambda manifest: manifest.update(fallback=False))
    assert describe_terms(folder)[1] == []
    with pytest.raises(ModelError, match=f"no {name} model, and its manifest forbids"):
        READERS[name](Bundle(folder))
