import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import clone, config_context
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError

from fewlabel import EmbeddingClassifier, ImageEncoder, MoleculeEncoder, SeriesEncoder, TextEncoder
from tiny_models import image_model, striped_images, text_model, texts_of_topics

N_ROWS = 12


@pytest.fixture(params=["ngrams", "text model", "hog", "image model", "molecules", "series", "convolutions"])
def encoder_and_cells(request, tmp_path):
    if request.param in ("ngrams", "text model"):
        return TextEncoder("ngrams" if request.param == "ngrams" else text_model()), texts_of_topics(N_ROWS)[0]
    if request.param in ("hog", "image model"):
        paths = [str(tmp_path / f"{number}.png") for number in range(N_ROWS)]
        for path, image in zip(paths, striped_images(N_ROWS)[0], strict=True):
            Image.fromarray(image).save(path)
        return ImageEncoder("hog" if request.param == "hog" else image_model(), size=32), paths
    if request.param == "molecules":
        return MoleculeEncoder(n_bits=64), ["C" * length + "O" for length in range(1, N_ROWS + 1)]
    waves = [np.sin(np.arange(30) * speed) for speed in np.linspace(0.1, 2, N_ROWS)]
    return SeriesEncoder(40, n_components=4 if request.param == "series" else None), waves


def test_a_list_a_series_and_a_frame_give_the_same_named_rows(encoder_and_cells):
    encoder, cells = encoder_and_cells
    rows = encoder.fit_transform(cells)
    assert encoder.get_feature_names_out().tolist() == [f"{encoder.column_type}_{j}" for j in range(rows.shape[1])]

    column = pd.Series(cells, index=range(5, 5 + N_ROWS), name="note")
    wanted = pd.DataFrame(rows, index=column.index).add_prefix("note_")
    encoder = clone(encoder.set_output(transform="pandas"))
    for X in (column, column.to_frame()):
        pd.testing.assert_frame_equal(encoder.fit_transform(X), wanted, atol=1e-5)
        pd.testing.assert_frame_equal(encoder.transform(X), wanted, atol=1e-5)
    assert encoder.fit(cells).get_feature_names_out(["other"])[0] == "other_0"


def test_a_global_wish_for_frames_changes_no_prediction(encoder_and_cells):
    encoder, cells = encoder_and_cells
    X = pd.Series(cells, name="note")
    y = [0, 1] * 3 + [np.nan] * (N_ROWS - 6)
    wanted = EmbeddingClassifier(encoder=encoder).fit(X, y).predict_proba(X)
    with config_context(transform_output="pandas"):
        np.testing.assert_allclose(EmbeddingClassifier(encoder=encoder).fit(X, y).predict_proba(X), wanted)


def test_a_column_transformer_names_each_output_by_its_column():
    frame = pd.DataFrame({"drug": ["CCO", "CCN"], "solvent": ["O", "CO"]})
    steps = [(MoleculeEncoder(n_bits=2), "drug"), (MoleculeEncoder(n_bits=2), ["solvent"])]
    joined = make_column_transformer(*steps, verbose_feature_names_out=False).set_output(transform="pandas")
    names = ["drug_0", "drug_1", "solvent_0", "solvent_1"]
    assert joined.fit_transform(frame).columns.tolist() == joined.get_feature_names_out().tolist() == names


def test_names_need_a_fit_and_must_match_it():
    with pytest.raises(NotFittedError):
        TextEncoder("ngrams").get_feature_names_out()
    with pytest.raises(ValueError, match="not equal to feature_names_in_"):
        MoleculeEncoder().fit(pd.Series(["C"], name="drug")).get_feature_names_out(["other"])
    with pytest.raises(ValueError, match="length equal to 1"):
        MoleculeEncoder().fit(["C"]).get_feature_names_out(["one", "two"])
