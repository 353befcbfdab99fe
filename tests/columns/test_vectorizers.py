import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from fewlabel import EmbeddingClassifier, EndModel, InputError, TableEncoder
from fewlabel.columns.vectorizers import text_list

TEXTS = [
    f"{words} number {row} of the whole week" for row in range(20) for words in ("win a cash prize", "lunch is at noon")
]
TRUTH = np.tile([0, 1], 20)
Y = np.where(np.arange(40) < 10, TRUTH, np.nan)
WITH_GAP = [*TEXTS[:-1], None]
FORMS = {
    "list": WITH_GAP,
    "column": pd.DataFrame({"text": WITH_GAP}),
    "table": pd.DataFrame({"text": WITH_GAP, "size": TRUTH + np.linspace(0, 0.1, 40)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_vectoriser_is_an_encoder_of_texts_in_any_form(form):
    model = EmbeddingClassifier(encoder=TfidfVectorizer()).fit(FORMS[form], Y)
    assert model.predict(FORMS[form])[:-1].tolist() == TRUTH[:-1].tolist()


def test_a_vectoriser_is_the_text_encoder_of_a_table():
    features = TableEncoder(text=TfidfVectorizer()).fit_transform(FORMS["table"])
    assert features.shape == (40, 1 + len(TfidfVectorizer().fit(TEXTS[:-1]).vocabulary_))


def test_a_vectoriser_is_the_encoder_of_an_end_model():
    model = EndModel(encoder=TfidfVectorizer()).fit(FORMS["column"], np.column_stack([TRUTH] * 3))
    assert model.predict(FORMS["column"])[:-1].tolist() == TRUTH[:-1].tolist()


def test_several_columns_are_no_list_of_texts():
    with pytest.raises(InputError, match="takes one column, and X has 2"):
        text_list(FORMS["table"])
