import os

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

from fewlabel import EmbeddingClassifier, ImageEncoder, InputError, MultiViewClassifier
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


def test_the_multi_view_learner_gets_the_gradients_beside_the_embedding():
    encoder = ImageEncoder(image_model(), size=32)
    (widened,) = encoder.with_all_feature_sets()
    np.testing.assert_array_equal(
        widened.fit_transform(IMAGES), np.hstack([encoder.fit_transform(IMAGES), hog(IMAGES)])
    )
    assert len(widened.get_feature_names_out()) == 32 + 480
    model = MultiViewClassifier(encoder=encoder).fit(IMAGES, [0, 1] * 3)
    assert model.weights_.index.tolist() == ["embedding", "gradients"]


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


def test_all_bad_files_are_named_at_once(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(40)]
    for number, path in enumerate(paths):
        Image.fromarray(GREY + number).save(path)
    for path in paths[1], paths[39]:
        path.write_bytes(path.read_bytes()[:300])
    encoder = ImageEncoder("hog").fit(paths)
    for read in encoder.transform, lambda X: encoder.pixels(X, 8):
        with pytest.raises(InputError, match=r"(?s)2 images .*/1\.png.*/39\.png"):
            read(paths)
    paths[20].unlink()
    with pytest.raises(InputError, match=r"(?s)3 images .*/1\.png.*/20\.png does not exist.*/39\.png"):
        encoder.fit(paths)


@pytest.mark.parametrize(("suffix", "dtype"), [("png", np.uint16), ("tif", np.int32), ("tif", np.float32)])
def test_deep_files_share_one_scale_on_which_a_dim_one_keeps_its_detail(suffix, dtype, tmp_path):
    images = [(GREY.astype(dtype) * gain) for gain in (1, 4, 257)]
    paths = [tmp_path / f"{number}.{suffix}" for number in range(3)]
    for path, image in zip(paths, images, strict=True):
        Image.fromarray(image).save(path)
    encoder = ImageEncoder("hog").fit(paths)
    np.testing.assert_allclose(encoder.pixels(paths, 32)[..., 0], np.array(images) / 65535, rtol=0.05)
    np.testing.assert_allclose(encoder.transform(paths[:1]), hog(images)[:1], atol=1e-6)
    assert not np.allclose(hog(paths[:1]), encoder.transform(paths[:1]), atol=0.01)  # The cache knows the scale.


@pytest.mark.parametrize("name", ["stack.tif", "frames.gif", "frames.png"])
def test_an_image_of_several_pages_is_their_mean(name, tmp_path, monkeypatch):
    first, *others = map(Image.fromarray, IMAGES[:3])
    first.save(tmp_path / name, save_all=True, append_images=others)
    wanted = [normalize([hog(IMAGES[:3]).sum(axis=0)])[0], hog([GREY])[0]]
    np.testing.assert_allclose(hog([tmp_path / name, GREY]), wanted, atol=1e-6)
    with Image.open(tmp_path / name) as image:
        np.testing.assert_allclose(hog([image]), wanted[:1], atol=1e-6)
        assert image.tell() == 0

    with pytest.raises(InputError, match=f"1 have several: .*{name}"):
        ImageEncoder("hog").fit([GREY]).pixels([tmp_path / name], 8)
    monkeypatch.setattr(pixels, "MAX_PAGES", 2)
    with pytest.raises(InputError, match="2 pages"):
        hog([tmp_path / name])


def test_a_preview_is_no_page(tmp_path):
    image, preview = (Image.fromarray(values).convert("RGB") for values in IMAGES[:2])
    image.save(tmp_path / "plain.jpg")
    image.save(tmp_path / "camera.jpg", "MPO", save_all=True, append_images=[preview])
    preview = Image.fromarray(IMAGES[1])
    preview.encoderinfo = {"tiffinfo": {pixels.SUBFILE_TYPE_TAG: 1}}
    image.save(tmp_path / "scan.tif", save_all=True, append_images=[preview])
    np.testing.assert_allclose(
        hog([tmp_path / "camera.jpg", tmp_path / "scan.tif"]), hog([tmp_path / "plain.jpg", GREY])
    )


@pytest.mark.parametrize("mode", ["P", "CMYK", "1", "LA", "YCbCr", "I;16", "turned"])
def test_an_object_gives_the_rows_of_its_file(mode, tmp_path):
    path = tmp_path / "image.tif"
    if mode == "turned":
        turned(path := tmp_path / "image.png")
    elif mode == "I;16":
        Image.fromarray(GREY.astype(np.uint16) * 9).save(path)
    else:
        Image.fromarray(np.dstack(IMAGES[:3])).convert(mode).save(path)
    with Image.open(path) as image:
        for X in [image, None], pd.Series([image, None]), pd.DataFrame({"image": [image, None]}):
            np.testing.assert_array_equal(hog(X), hog([path, None]))


def test_an_estimator_hands_a_list_of_objects_on_whole():
    objects = [Image.fromarray(np.dstack([image, 255 - image, image // 2])).quantize(32) for image in IMAGES]
    arrays = np.array([image.convert("RGB") for image in objects])
    model = EmbeddingClassifier(encoder=ImageEncoder("hog")).fit(arrays, [0, 1, 0, 1, np.nan, np.nan])
    np.testing.assert_allclose(model.predict_proba(objects), model.predict_proba(arrays))


def test_a_name_that_is_not_utf8_is_found(tmp_path):
    Image.fromarray(GREY).save(tmp_path / os.fsdecode(b"caf\xe9.png"))
    np.testing.assert_array_equal(hog([f"{tmp_path}/caf\\xe9.png"]), hog([GREY]))


def test_objects_that_differ_only_in_their_palette_differ():
    one, other = (Image.fromarray(GREY).convert("P") for _ in range(2))
    other.putpalette(other.getpalette()[::-1])
    rows = hog([one, other])
    np.testing.assert_allclose(rows, hog([GREY, 255 - GREY]), atol=1e-6)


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
