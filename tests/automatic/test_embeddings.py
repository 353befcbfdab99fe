import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from fewlabel import (
    AutoClassifier,
    AutoRegressor,
    EmbeddingClassifier,
    EndModel,
    ImageEncoder,
    InputError,
    KNeighborsClassifier,
    LinearProbeClassifier,
    TableEncoder,
    TextEncoder,
    query,
)
from tiny_models import noisy_embedding, striped_images, text_model, texts_of_topics

TEXTS, TOPIC = texts_of_topics()
QUICK = {"n_folds": 3, "n_estimators": 5}


def first(truth, n=24):
    return np.where(np.arange(len(truth)) < n, truth, np.nan)


def encoders_of(model):
    return [(j, type(own).__name__, getattr(own, "model", None)) for j, own in model.columns_.embedders]


def test_a_language_that_the_model_does_not_know_is_learnt_from_ngrams():
    topics = [["tla", "mah", "gora", "gliva", "travnik"], ["zdravilo", "bolnik", "odmerek", "sestra", "bolnica"]]
    texts, topic = texts_of_topics(120, topics)
    assert LinearProbeClassifier(encoder=TextEncoder(text_model())).fit(texts, first(topic)).score(texts, topic) < 0.75
    model = AutoClassifier(encoder=TextEncoder(text_model()), **QUICK).fit(texts[:100], first(topic)[:100])
    assert pickle.loads(pickle.dumps(model)).score(texts[100:], topic[100:]) > 0.9


def test_text_alone_wants_the_pretrained_model_and_nothing_switches_silently():
    for X in (TEXTS, pd.DataFrame({"title": TEXTS, "body": TEXTS[::-1]})):
        with pytest.raises(InputError, match=r"all-MiniLM-L6-v2.*ngrams"):
            AutoClassifier().fit(X, first(TOPIC))


def test_text_beside_numbers_gets_ngrams_and_both_count():
    size = np.random.default_rng(0).normal(size=120)
    X, truth = pd.DataFrame({"size": size, "remark": [*TEXTS[:-1], None]}), size + 2 * TOPIC
    model = AutoRegressor(**QUICK).fit(X, first(truth, 50))
    assert encoders_of(model) == [(1, "TextEncoder", "ngrams")]
    assert model.score(X[["remark", "size"]][50:], truth[50:]) > 0.8


def test_a_named_column_or_a_given_encoder_gets_the_model():
    X, encoder = pd.DataFrame({"n": TOPIC, "a": TEXTS, "b": TEXTS[::-1]}), TextEncoder(text_model())
    by_label = LinearProbeClassifier(encoder=TableEncoder(by_column={"b": encoder})).fit(X, TOPIC)
    assert [model for *_, model in encoders_of(by_label)] == ["ngrams", text_model()]
    assert [model for *_, model in encoders_of(by_label.set_params(encoder=encoder).fit(X, TOPIC))] == [
        text_model()
    ] * 2
    with pytest.raises(InputError, match="unknown column 'B'; did you mean 'b'"):
        TableEncoder(by_column={"B": encoder}).fit(X)


def test_a_table_knows_its_kinds_of_column(tmp_path):
    images, _ = striped_images(20)
    for row, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{row}.png")
    X = pd.DataFrame({
        "photo": [str(tmp_path / f"{row}.png") for row in range(20)],
        "structure": ["C" * row + "C(=O)O" for row in range(20)],
        "remark": TEXTS[:20],
        "answer": ["I do not agree", "I agree a little"] * 10,
        "lost_photo": [f"{row}.png" for row in range(20)],
        "code": [f"C{row}" for row in range(20)],
    })  # fmt: skip
    wanted = [(0, "ImageEncoder", "hog"), (1, "MoleculeEncoder", None), (2, "TextEncoder", "ngrams")]
    assert encoders_of(TableEncoder().fit(X)) == wanted


def test_arrays_of_images_and_any_transformer():
    images, standing = striped_images()
    assert (
        AutoClassifier(encoder=ImageEncoder("hog"), **QUICK).fit(images, first(standing, 2)).score(images, standing)
        == 1
    )
    assert AutoClassifier(encoder=CountVectorizer(), **QUICK).fit(TEXTS, first(TOPIC)).score(TEXTS, TOPIC) > 0.9
    with pytest.raises(InputError, match="encoder must be a transformer"):
        AutoClassifier(encoder="ngrams").fit(TEXTS, TOPIC)


def test_the_verdict_credits_only_what_unlabelled_rows_add():
    X, classes = noisy_embedding(600, noise=2.6)
    helped = AutoClassifier().fit(X, first(classes, 24))
    assert helped.verdict_.answer == "help"
    alone = AutoClassifier().fit(X[:24], classes[:24])
    assert np.mean(helped.predict_supervised(X) == alone.predict(X)) > 0.95
    easy, classes = noisy_embedding(200, noise=0.5)
    assert AutoClassifier().fit(easy, first(classes, 40)).verdict_.answer == "do not help"


def test_a_users_candidate_gets_the_weight_that_it_earns():
    X = np.random.default_rng(0).normal(size=(80, 12))
    y = first(X @ np.arange(12), 20)
    model = AutoRegressor(candidates={"plane": LinearRegression()}, n_estimators=5).fit(X, y)
    assert "plane" in model.blend_.index[:2]
    with pytest.raises(InputError, match="'SVC' must be a scikit-learn regressor"):
        AutoRegressor(candidates=[SVC()]).fit(X, y)


def test_a_semi_supervised_candidate_enters_with_its_twin_and_a_fold_may_lack_a_class():
    X, classes = noisy_embedding(120, noise=1)
    y = np.where(np.arange(120) == 0, 9, first(classes))
    given = [EmbeddingClassifier(), KNeighborsClassifier(), GaussianNB()]
    found = AutoClassifier(candidates=given, **QUICK).fit(X, y).candidates_
    names = ["EmbeddingClassifier", "EmbeddingClassifier (labelled rows)", "GaussianNB"]
    assert found.loc[names, "uses_unlabeled"].tolist() == [True, False, False]
    assert (found.loc[names[:2], "score"] > 0.8).all()


@pytest.mark.parametrize("as_table", [False, True])
def test_query_asks_for_the_text_that_mixes_the_topics(as_table):
    texts = [*TEXTS[:60], "moss trial soil dose fungi nurse alpine fever"]
    X = pd.DataFrame({"text": texts, "n": 1.0}) if as_table else texts
    encoder = None if as_table else TextEncoder("ngrams")
    assert 60 in query(X, first(np.arange(61) % 2, 40), 2, encoder=encoder)


def test_query_spreads_over_images_without_a_label():
    images, standing = striped_images()
    assert sorted(standing[query(images, None, 2, random_state=0, encoder=ImageEncoder("hog"))]) == [0, 1]


def test_the_end_model_takes_an_encoder_and_knows_molecules():
    images, standing = striped_images()
    votes = np.where(np.arange(60)[:, None] < 20, standing[:, None].repeat(3, axis=1), -1)
    assert EndModel(encoder=ImageEncoder("hog")).fit(images, votes).score(images, standing) == 1
    molecules = ["C" * (1 + row // 2) + ["C(=O)O", "c1ccccc1"][kind] for row, kind in enumerate(standing)]
    assert EndModel().fit(molecules, votes).score(molecules, standing) == 1
