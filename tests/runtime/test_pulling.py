"""The store's logic, with a small model of our own on a hub that the test serves."""

import hashlib
import json
import os
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from edge_emotion import ModelError
from edge_emotion.runtime.pulled import store
from edge_emotion.runtime.pulled.catalogue import Pullable
from edge_emotion.runtime.pulled.pulling import pull
from edge_emotion.runtime.pulled.weights import read_tensors
from tests.support.pulled import words_store  # noqa: F401
from tests.support.results import run

FILES = {"a.txt": b"first", "deep/b.txt": b"second"}


def join(files, folder):
    (folder / "joined").write_bytes(b" ".join(file.read_bytes() for file in files.values()))


SUMS = {path: hashlib.sha256(content).hexdigest() for path, content in FILES.items()}
TOY = Pullable("toy", "A toy", "words", "our/toy", "0" * 40, SUMS, join)


@pytest.fixture
def copy(tmp_path):
    for path, content in FILES.items():
        (tmp_path / "copy" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "copy" / path).write_bytes(content)
    return tmp_path / "copy"


def shown(folder):
    return sorted(name for name in os.listdir(folder) if name != ".lock")


def test_a_pull_from_a_folder_is_converted_once_and_can_be_read_by_the_daemon(copy, tmp_path):
    mask = os.umask(0o077)
    try:
        assert [pull(TOY, tmp_path / "new/store", copy) for _ in range(2)] == [True, False]
    finally:
        os.umask(mask)
    assert (tmp_path / "new/store/toy/joined").read_bytes() == b"first second"
    assert all(path.stat().st_mode & stat.S_IROTH for path in (tmp_path / "new", *(tmp_path / "new").rglob("*")))


@pytest.mark.parametrize("given", ["one", "one/toy"])
def test_a_pulled_model_can_be_carried_to_another_store(copy, tmp_path, given):
    pull(TOY, tmp_path / "one", copy)
    pull(replace(TOY, convert=None, modules=("not_installed",)), tmp_path / "two", tmp_path / given)
    assert store.fault_in(tmp_path / "two/toy", TOY) is None


def test_a_copy_that_is_damaged_or_incomplete_is_named(copy, tmp_path):
    (copy / "a.txt").write_bytes(b"version https://git-lfs")
    with pytest.raises(ModelError, match=r"a\.txt is damaged"):
        pull(TOY, tmp_path / "store", copy)
    (copy / "a.txt").unlink()
    with pytest.raises(ModelError, match=r"has no a\.txt"):
        pull(TOY, tmp_path / "store", copy)
    assert shown(tmp_path / "store") == []


def test_an_interrupted_pull_leaves_what_was_there(copy, tmp_path):
    def interrupted(files, folder):
        join(files, folder)
        raise KeyboardInterrupt

    pull(TOY, tmp_path / "store", copy)
    with pytest.raises(KeyboardInterrupt):
        pull(replace(TOY, version=2, convert=interrupted), tmp_path / "store", copy)
    assert (shown(tmp_path / "store"), store.fault_in(tmp_path / "store/toy", TOY)) == (["toy"], None)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("joined", b"x", "joined is damaged"), ("pulled.json", b"[", "pulled.json is damaged")],
)
def test_damage_is_found_and_a_pull_mends_it(copy, tmp_path, name, content, cause):
    pull(TOY, tmp_path / "store", copy)
    (tmp_path / "store/toy" / name).write_bytes(content)
    assert store.fault_in(tmp_path / "store/toy", TOY) == cause
    assert pull(TOY, tmp_path / "store", copy)
    assert store.fault_in(tmp_path / "store/toy", TOY) is None
    assert "another release" in store.fault_in(tmp_path / "store/toy", replace(TOY, version=2))


def test_a_folder_of_the_users_is_never_replaced(copy, tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/notes").write_text("mine")
    with pytest.raises(ModelError, match="was not pulled"):
        pull(TOY, tmp_path, copy)
    assert shown(tmp_path / "toy") == ["notes"]


@contextmanager
def hub(served):
    fetched = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = served.get(self.path.partition(f"{TOY.revision}/")[2])
            self.send_response(404 if content is None else 200)
            self.send_header("X-Repo-Commit", TOY.revision)
            self.send_header("ETag", f'"{hashlib.sha1(content or b"").hexdigest()}"')
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            return content or b""

        def do_GET(self):
            fetched.append(self.path.partition(f"{TOY.revision}/")[2] or self.path)
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", fetched
        server.shutdown()


def test_a_download_that_broke_off_goes_on_from_there_and_asks_for_nothing_else(tmp_path):
    pytest.importorskip("huggingface_hub")
    program = f"""
from pathlib import Path
from edge_emotion.runtime.pulled.catalogue import Pullable
from edge_emotion.runtime.pulled.pulling import pull
join = lambda files, folder: (folder / "joined").write_bytes(files["deep/b.txt"].read_bytes())
pull(Pullable("toy", "", "words", "our/toy", {TOY.revision!r}, {SUMS}, join), Path({str(tmp_path / "store")!r}))
"""
    served = {**FILES, "deep/b.txt": b"garbled"}
    with hub(served) as (address, fetched):
        env = {"HOME": str(tmp_path), "HF_ENDPOINT": address, "PYTHONPATH": os.pathsep.join(sys.path)}
        first = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)
        assert "wrong checksum" in first.stderr
        assert not (tmp_path / "store/toy").exists()
        served.update(FILES)
        subprocess.run([sys.executable, "-c", program], env=env, check=True)
    assert fetched == ["a.txt", "deep/b.txt", "deep/b.txt"]
    assert (shown(tmp_path / "store"), (tmp_path / "store/toy/joined").read_bytes()) == (["toy"], b"second")


def test_the_setting_beats_the_variable_which_beats_the_users_and_the_systems_folders(monkeypatch, tmp_path):
    monkeypatch.delenv(store.VARIABLE, raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert store.stores() == [tmp_path / "edge-emotion/models", store.SYSTEM_STORE]
    monkeypatch.setenv(store.VARIABLE, str(tmp_path / "a"))
    assert (store.stores(), store.stores(str(tmp_path / "b"))) == ([tmp_path / "a"], [tmp_path / "b"])


def test_a_model_that_is_not_pulled_names_the_command(tmp_path):
    with pytest.raises(ModelError, match="Run `edge-emotion models pull words"):
        store.pulled("words", str(tmp_path))


def test_the_command_pulls_from_a_folder_lists_it_and_refuses_an_unknown_name(words_store, tmp_path):  # noqa: F811
    assert run("models", "pull", "--from", words_store, "--store", tmp_path).events[0]["new"]
    listed = {model["name"]: model for model in run("models", "--store", tmp_path).events[0]["pulled"]}
    assert (listed["words"]["bytes"] > 30e6, listed["speech"]["folder"]) == (True, None)
    (tmp_path / "words/config.json").write_text("{}")
    damaged, unknown = run("models", "--store", tmp_path), run("models", "pull", "wrods")
    assert (damaged.returncode, "config.json is damaged" in damaged.stderr) == (1, True)
    assert (unknown.returncode, "Choose from: words" in unknown.stderr) == (2, True)


def test_tensors_of_each_precision_are_read_as_float32(tmp_path):
    values = np.array([[1.5, -2.0]], np.float32)
    stored = {"F32": values.tobytes(), "F16": values.astype("<f2").tobytes(), "BF16": b"\xc0\x3f\x00\xc0"}
    places = {"F32": [0, 8], "F16": [8, 12], "BF16": [12, 16]}
    header = json.dumps({kind: {"dtype": kind, "shape": [1, 2], "data_offsets": places[kind]} for kind in stored})
    (tmp_path / "t").write_bytes(len(header).to_bytes(8, "little") + header.encode() + b"".join(stored.values()))
    assert [each.tolist() for each in read_tensors(tmp_path / "t").values()] == [values.tolist()] * 3
