"""python -m tools.guard: fit the crisis guard and the news classifier to a bundle's text model, in that bundle."""

import hashlib
from pathlib import Path

import click
import torch

from edge_emotion.errors import ModelError
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.replies.understanding.classifier import Classifier
from edge_emotion.replies.understanding.fitted import words_file
from edge_emotion.runtime.bundle import Bundle, shipped_folder
from tools.common.export import read_manifest, write_entry
from tools.common.options import bundle_option, data_option, work_option
from tools.guard.crises import CrisisLines
from tools.guard.meanings import Meanings
from tools.guard.news import NewsLines

LINES: dict[str, type[CrisisLines | NewsLines]] = {"guard": CrisisLines, "news": NewsLines}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(LINES)))
@data_option
@work_option
@bundle_option
@click.option("--free-data", is_flag=True, help="Learn only from our own lines and CLINC150, which allow any use.")
@click.option("--no-train", is_flag=True, help="Only read the lines with the text model, which is the slow part.")
def fit(names: tuple[str, ...], data: Path, work: Path, bundle: Path, free_data: bool, no_train: bool) -> None:
    """Fit these classifiers, or all, on `train`, and choose their thresholds on `valid`."""
    torch.set_num_threads(1)
    meanings = Meanings(_reader_of(bundle), work)
    for name in names or LINES:
        try:
            lines = LINES[name](meanings, data, free_data)
        except FileNotFoundError as error:
            raise click.ClickException(f"{error}. docs/training.md lists what the data folder must hold.") from None
        meanings.save()
        if no_train:
            continue
        click.echo(f"{name}:")
        _add_to_bundle(bundle, name, lines.fit())
        if bundle.resolve() == shipped_folder().resolve():
            click.echo(f"{name}, by the words alone:")
            words_file(name).write_bytes(lines.fit_by_words().to_bytes())


def _reader_of(folder: Path) -> WordsReader:
    try:
        bundle = Bundle(str(folder))
        reader = WordsReader(bundle) if bundle.has("text") else None
    except ModelError as error:
        raise click.ClickException(str(error)) from None
    meaning = reader.meaning("Where is the station?") if reader else None
    if reader is None or meaning is None or not meaning.embedding.size:
        raise click.ClickException(f"{folder} has no text model that gives an embedding. Train one first.")
    return reader


def _add_to_bundle(bundle: Path, name: str, classifier: Classifier) -> None:
    content = classifier.to_bytes()
    file = bundle / f"text.{name}.npz"
    file.write_bytes(content)
    files = read_manifest(bundle)["models"]["text"]["files"]
    files[name] = {"path": file.name, "sha256": hashlib.sha256(content).hexdigest()}
    files[name]["fitted_on"] = files["onnx"]["sha256"]
    write_entry(bundle, "text", files=files)


if __name__ == "__main__":
    fit()
