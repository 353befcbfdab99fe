"""Models in the hub's cache, which the tests lay out by hand. The hub itself is closed."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

from fewlabel import InputError, TextEncoder
from fewlabel.encoders.text import SETTINGS_FILES
from tiny_models import text_model

OLD = "a" * 40
NEW = "b" * 40


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Two commits of a model, as a program leaves them that fetches one file at a time."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / "models--lab--tiny"
    for commit, pooling in (OLD, "cls_token"), (NEW, "mean_tokens"):
        snapshot = shutil.copytree(text_model(pooling), repository / "snapshots" / commit)
        (repository / ".no_exist" / commit).mkdir(parents=True)
        for file in SETTINGS_FILES:
            if not (snapshot / file).exists():
                (repository / ".no_exist" / commit / file).touch()
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(NEW)
    return repository


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(("revision", "commit", "pooling"), [(None, NEW, "mean_tokens"), (OLD, OLD, "cls_token")])
def test_a_revision_can_be_pinned_and_is_recorded(revision, commit, pooling):
    encoder = TextEncoder("lab/tiny", revision=revision).fit(["moss"])
    assert str(encoder.model_) == f"lab/tiny@{commit}"
    np.testing.assert_array_equal(encoder.transform(["moss"]), TextEncoder(text_model(pooling)).fit_transform(["moss"]))


def test_a_copy_that_may_lack_a_file_is_refused_without_the_hub(repository):
    (repository / "snapshots" / NEW / "sentence_bert_config.json").unlink()
    with pytest.raises(InputError, match=r"may lack sentence_bert_config\.json"):
        TextEncoder("lab/tiny").fit(["moss"])


def test_a_missing_file_is_asked_of_the_hub(repository, monkeypatch):
    snapshot = repository / "snapshots" / NEW
    (snapshot / "sentence_bert_config.json").unlink()

    def download(name, local_files_only=False, **options):
        if not local_files_only:
            shutil.copy(Path(text_model()) / "sentence_bert_config.json", snapshot)
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    TextEncoder("lab/tiny").fit(["moss"])
    assert (snapshot / "sentence_bert_config.json").exists()
