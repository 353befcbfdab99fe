"""No test reaches the model hub or the user's cache. `pytest -m hub` runs the few that need the real models."""

import os

import pytest


def pytest_configure(config: pytest.Config) -> None:
    """Close the hub, and hide the models that were downloaded, before its client is imported."""
    if config.option.markexpr != "hub":
        os.environ["HF_HUB_OFFLINE"] = "1"
        os.environ["HF_HUB_CACHE"] = str(config.rootpath / "no-models")


@pytest.fixture(autouse=True)
def embedding_cache(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test starts with an empty cache, whose folder is made on first use."""
    path = tmp_path_factory.getbasetemp() / f"cache-{os.urandom(8).hex()}" / "embeddings.sqlite"
    monkeypatch.setattr("fewlabel.encoders.cache.cache_path", lambda: path)
