from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from fewlabel import TextEncoder
from tiny_models import image_model, striped_images, text_model, texts_of_topics

TEXTS, TOPIC = texts_of_topics(80)
FIELD = np.array(["ecology", "medicine"])[TOPIC]
KNOWN = np.arange(80) < 24
FILL = ("fill", "t.csv", "--target", "field", "--out", "out.csv")


def write(**columns):
    pd.DataFrame({**columns, "field": np.where(KNOWN, FIELD, "")}).to_csv("t.csv", index=False)


def accuracy():
    return (pd.read_csv("out.csv")["field_predicted"] == FIELD)[~KNOWN].mean()


@pytest.fixture
def run(fewlabel):
    return lambda *arguments: fewlabel(*arguments).out


@pytest.fixture
def refused(fewlabel):
    return lambda *arguments: fewlabel(*arguments, fails=True).err


@pytest.fixture
def photos(fewlabel):
    """Six images in each class's folder, and the rest at the top or in `Unlabelled`."""
    images, standing = striped_images(30)
    for row, image in enumerate(images):
        folder = Path("photos", ["lying", "standing"][standing[row]] if row < 12 else "Unlabelled" * (row > 20))
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / f"{row}.PNG")
    Path("photos/notes.txt").write_text("taken in May")
    Path("photos/._0.png").write_text("an attribute file of macOS")


def test_text_alone_needs_a_model_and_the_error_names_the_way_out(run, refused):
    write(abstract=TEXTS)
    assert "--text-model ngrams" in refused(*FILL)
    pinned = str(TextEncoder(text_model()).find_model())
    for name in text_model(), pinned:
        assert f"embedded by {pinned}," in run(*FILL, "--text-model", name, "--verbose")
    assert accuracy() > 0.9


def test_a_remark_is_learnt_offline_unless_it_is_named(run, refused):
    write(size=np.random.default_rng(0).normal(size=80), remark=TEXTS)
    assert "n-grams. For a pretrained model, which is downloaded, add --text remark" in run(*FILL, "--verbose")
    assert accuracy() > 0.9
    assert "all-MiniLM-L6-v2" in refused(*FILL, "--text", "Remark")


@pytest.mark.parametrize("repeats", [KNOWN, True])
def test_a_remark_that_repeats_the_label_is_kept_and_pointed_out(run, repeats):
    remarks = [f"seen on day {day} as {field.upper()}" for day, field in enumerate(np.where(repeats, FIELD, "open"))]
    write(size=np.arange(80) % 7, remark=remarks)
    said = run("ask", "t.csv", "--target", "field")
    assert "remark names the label itself" in said and "Left out" not in said


def test_ask_shows_the_texts(run):
    write(abstract=TEXTS)
    said = run("ask", "t.csv", "--target", "field", "-n", "3", "--text-model", "ngrams")
    assert sum(text in said for text in np.array(TEXTS)[~KNOWN]) == 3


def test_a_folder_is_filled_by_its_subfolders(run, photos):
    said = run("fill", "photos", "--out", "out.csv", "--image-model", "hog")
    out = pd.read_csv("out.csv")
    number = out["image"].str.extract(r"(\d+)\.PNG")[0].astype(int)
    assert (out["label"].notna() == (number < 12)).all()
    assert out["label_predicted"].tolist() == np.array(["lying", "standing"])[number % 2].tolist()
    assert "12 labels in 2 classes" in said


def test_ask_shows_the_paths_of_unlabelled_images(run, photos):
    said = run("ask", "photos", "-n", "18", "--image-model", image_model())
    assert (said.count(".PNG"), said.count("lying/"), said.count("Unlabelled/")) == (18, 0, 9)


def test_paths_beside_other_columns_are_ids_unless_named_and_start_at_the_table(run, refused, photos):
    paths = sorted(str(path.relative_to("photos")) for path in Path("photos").rglob("*.PNG"))
    pd.DataFrame({"file": paths, "n": np.arange(30) % 4, "y": ["a", "b", ""] * 10}).to_csv("photos/t.csv", index=False)
    ask = ("ask", "photos/t.csv", "--target", "y", "--image-model", "hog")
    assert "name them with --images): file" in run(*ask)
    assert "The images of file are embedded by hog" in run(*ask, "--images", "file")
    Path("photos/12.PNG").write_text("damaged")
    assert "12.PNG is damaged" in refused(*ask, "--images", "file")


def test_new_texts_in_one_column_are_not_split_at_their_punctuation(run):
    write(abstract=TEXTS)
    new = [text + ";so" * (row % 9) + ", yes" * (row % 2) for row, text in enumerate(TEXTS)]
    pd.DataFrame({"abstract": new}).to_csv("new.csv", index=False)
    run(*FILL, "--text-model", "ngrams", "--predict", "new.csv")
    assert pd.read_csv("out.csv")["abstract"].tolist() == new
