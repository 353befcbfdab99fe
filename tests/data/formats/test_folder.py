import os
from pathlib import Path

import pytest

from fewlabel import InputError
from fewlabel.core.errors import ReadingNote
from fewlabel.core.file_names import path_as_text, path_from_text
from fewlabel.data.download import checksum
from fewlabel.data.formats.folder import read_folder


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def labels(folder):
    return {Path(path).relative_to(folder).as_posix(): label for path, label in read_folder(folder).to_numpy()}


@pytest.mark.parametrize(
    "classes",
    [
        {"cat": "cat", "dog/2020": "dog", ".": "", "Unlabeled/cat": "", "no_label": "", "_unlabeled": ""},
        {"train/cat": "cat", "train/dog": "dog", "val/cat": "cat", "test": "", "train/no_label": "", "unsorted": ""},
        {"Training/cat": "cat", "Validation Set/dog": "dog", "test1/test1": "", "val/images": ""},
        {"seg_train/seg_train/sea": "sea", "seg_test/seg_test/sky": "sky", "seg_pred/seg_pred": ""},
        {"pets/v2/train/cat": "cat", "pets/v2/valid/dog": "dog"},
        {"pets/cat": "cat", "pets/dog": "dog", "pets": ""},
        {"labelled/cat": "cat", "labelled/dog": "dog", "unlabelled": ""},
        {"train/cat": "cat", "train/dog": "dog"},
        {"train": "", "test": ""},
        {"unlabelled/monday": "", "unlabelled/friday": ""},
        {"train": "train", "bus/red": "bus"},
        {"train/train": "train", "train/bus": "bus"},
        {"valid": "valid", "invalid": "invalid"},
        {"freight_train": "freight_train", "steam_train": "steam_train"},
        {"cat/train": "cat", "dog/val": "dog"},
        {"cat/2020": "cat", "unlabelled": ""},
    ],
    ids=lambda classes: " ".join(classes),
)
def test_the_class_is_the_first_folder_that_is_no_split(tmp_path, classes):
    expected = {Path(place, "1.png").as_posix(): label for place, label in classes.items()}
    touch(tmp_path, *expected)
    assert labels(tmp_path) == expected


def test_a_folder_beside_splits_is_no_class_by_guess(tmp_path):
    touch(tmp_path, "train/cat/1.png", "train/dog/1.png", "new/1.png", "more/1.png")
    with pytest.raises(InputError, match=r"'train' looks like a split .* 'more', 'new'; move"):
        read_folder(tmp_path)


def test_other_files_are_counted_and_hidden_ones_are_not(tmp_path):
    touch(tmp_path, "a.JPG", "b.jfif", "c.jpe", "notes.csv", "d.heic", ".e.png", "__MACOSX/a.JPG")
    with pytest.warns(ReadingNote, match="skipped: 2, such as .*d.heic"):
        assert list(labels(tmp_path)) == ["a.JPG", "b.jfif", "c.jpe"]


def test_links_are_followed_and_no_folder_is_read_twice(tmp_path):
    touch(tmp_path, "photos/cat/1.png", "more/2.png", "dogs/3.png", "beside.png")
    links = {"cat/more": "more", "dog": "dogs", "alias": "photos/cat", "cat/loop": "photos", "up": "."}
    for link, folder in links.items():
        (tmp_path / "photos" / link).symlink_to(tmp_path / folder)
    assert labels(tmp_path / "photos") == {"cat/1.png": "cat", "cat/more/2.png": "cat", "dog/3.png": "dog"}

    before = checksum(tmp_path / "photos")
    (tmp_path / "beside.png").write_text("changed")
    assert checksum(tmp_path / "photos") == before
    (tmp_path / "more/2.png").write_text("changed")
    assert checksum(tmp_path / "photos") != before


def test_a_name_in_latin_1_leads_back_to_its_file(tmp_path):
    name = os.fsdecode(b"th\xe9/caf\xe9.png")
    try:
        touch(tmp_path, name, "caf\\xe9.png")
    except OSError:
        pytest.skip("this file system takes UTF-8 only")
    frame = read_folder(tmp_path)
    assert list(map(path_from_text, frame["image"])) == [tmp_path / "caf\\xe9.png", tmp_path / name]
    assert frame["label"].tolist() == ["", "thé"]
    assert path_as_text("thé") == "thé"
