"""Pulled models for tests. Import the fixtures that you need; each model is pulled once, into a cached folder."""

import fcntl
import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from edge_emotion import ModelError
from edge_emotion.runtime.pulled.catalogue import pullable
from edge_emotion.runtime.pulled.store import VARIABLE, fault_in
from edge_emotion.settings.environment import cache_folder
from tests.support.results import run

STORE = Path(os.environ.get(VARIABLE) or cache_folder() / "test-store")


def store_with(*names, store=STORE):
    """The value for the `store` setting. It skips without the extra, or with no way to the hub."""
    store.mkdir(parents=True, exist_ok=True)
    # Two processes may both find a model missing. The second pull would replace it under the first one's tests.
    with (store / ".tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        pull_missing(names, store)
    return str(store)


def pull_missing(names, store):
    for name in names:
        model = pullable(name)
        if not all(map(find_spec, model.modules)):
            pytest.skip(f"the {model.extra} extra is not installed")
        if fault_in(store / name, model) and (done := run("models", "pull", name, "--store", store)).returncode:
            if "cannot be fetched" not in done.stderr and "extra" not in done.stderr:
                raise ModelError(done.stderr)
            pytest.skip(f"the {name} model cannot be pulled: {done.stderr}")


@pytest.fixture(scope="session")
def words_store():
    return store_with("words")


@pytest.fixture(scope="session")
def languages_store():
    """A store of its own, as pulling these changes what the others' tests would hear and read."""
    return store_with("words", "languages", store=STORE / "with-languages")
