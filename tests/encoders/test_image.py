import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

from fewlabel import ImageEncoder, InputError
from fewlabel.encoders import pixels
from tiny_models import image_model, striped_images

IMAGES, _ = striped_images(6, 32)
GREY = IMAGES[0]


def hog(X):
    return ImageEncoder("hog").fit_transform(X)


def test_it_gives_the_first_token_of_the_backbone():
    from transformers import AutoModel

    inputs = torch.tensor((IMAGES / 255 - 0.4) / 0.2, dtype=torch.float32)[:, None].expand(-1, 3, -1, -1)
    with torch.no_grad():
        wanted = AutoModel.from_pretrained(image_model())(inputs).last_hidden_state[:, 0]
    np.testing.assert_allclose(ImageEncoder(image_model(), size=32).fit_transform(IMAGES), normalize(wanted), atol=0.01)


def test_small_images_are_enlarged_half_as_far():
    encoder = ImageEncoder(image_model())
    assert encoder.fit_transform(IMAGES).shape == (6, 32)
    assert (encoder.size_, encoder.fit([np.zeros((9, 200))]).size_) == (112, 224)


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be shown after a quarter turn clockwise.
    Image.fromarray(np.rot90(GREY)).save(path, exif=exif)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("grey.PNG", lambda path: Image.fromarray(GREY).save(path)),
        ("rgb.bmp", lambda path: Image.fromarray(GREY).convert("RGB").save(path)),
        ("alpha.png", lambda path: Image.fromarray(GREY).convert("RGBA").save(path)),
        ("palette.gif", lambda path: Image.fromarray(GREY).convert("P").save(path)),
        ("16.png", lambda path: Image.fromarray(GREY.astype(np.uint16) * 257).save(path)),
        ("12.tif", lambda path: Image.fromarray((GREY * (4095 / 255)).astype(np.uint16)).save(path)),
        ("float.tif", lambda path: Image.fromarray(GREY.astype(np.float32) / 255).save(path)),
        ("turned.png", turned),
    ],
)
def test_a_file_gives_the_rows_of_its_pixels(name, save, tmp_path):
    save(tmp_path / name)
    np.testing.assert_allclose(hog([tmp_path / name]), hog([GREY]), atol=1e-6)


def test_a_drawing_in_the_alpha_channel_shows():
    drawings = np.stack([np.zeros_like(IMAGES)] * 3 + [IMAGES], axis=-1)
    similarity = hog(drawings) @ hog(drawings).T
    assert similarity[0, 2] > similarity[0, 1] + 0.2


@pytest.mark.parametrize(
    "form", [list, lambda a: a / 255, lambda a: a[..., None], lambda a: np.stack([a] * 3, -1), lambda a: a.astype(int)]
)
def test_arrays_in_any_form_give_the_same_rows(form):
    np.testing.assert_allclose(hog(form(IMAGES)), hog(IMAGES), atol=1e-6)


def test_a_changed_file_is_encoded_again_and_an_empty_path_gives_zeros(tmp_path):
    column = pd.DataFrame({"path": [str(tmp_path / "a.png"), None]})
    for image in IMAGES[:2]:
        Image.fromarray(image).save(tmp_path / "a.png")
        np.testing.assert_array_equal(hog(column), [hog([image])[0], np.zeros(480)])


def test_a_bad_file_is_named(tmp_path, monkeypatch):
    Image.fromarray(GREY).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:300])
    (tmp_path / "text.png").write_text("no image")
    for name, cause in [("cut.png", "cannot be read"), ("text.png", "is damaged"), ("gone.png", "does not exist")]:
        with pytest.raises(InputError, match=f"{name} {cause}"):
            hog([tmp_path / "whole.png", tmp_path / name])
    monkeypatch.setattr(pixels, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match=r"cut\.png is too large"):  # Its header is enough.
        ImageEncoder("hog").fit([tmp_path / "cut.png"])


@pytest.mark.parametrize("X", [np.zeros((3, 64)), np.zeros((3, 3, 8, 8)), "folder"])
def test_what_holds_no_images_is_refused(X):
    with pytest.raises(InputError, match="path"):
        hog(X)


def test_without_the_hub_the_error_names_hog():
    with pytest.raises(InputError, match=r"ImageEncoder\(\"hog\"\)"):
        ImageEncoder("nobody/nothing").fit(IMAGES)


def test_hog_tells_digits_apart():
    digits = load_digits()
    rows = hog(digits.images[:300])
    assert RidgeClassifier(0.1).fit(rows[:150], digits.target[:150]).score(rows[150:], digits.target[150:300]) > 0.85
