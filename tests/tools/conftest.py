import pytest


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="the recipes need the train extra")
