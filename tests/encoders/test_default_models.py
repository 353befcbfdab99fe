"""The real default models, which are downloaded."""

import numpy as np
import pytest
from sklearn.datasets import load_sample_images

from fewlabel import ImageEncoder, TextEncoder

pytestmark = pytest.mark.hub


def test_the_sentence_model_gives_the_similarities_that_its_authors_publish():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    encoder = TextEncoder()
    rows = encoder.fit_transform(texts)
    np.testing.assert_allclose((rows @ rows.T)[np.triu_indices(3, 1)], [0.6660, 0.1046, 0.1411], atol=0.01)
    assert len(encoder.model_.revision) == 40


def test_the_backbone_knows_a_photograph_when_it_is_mirrored_and_grey():
    temple, flower = load_sample_images().images
    rows = ImageEncoder().fit_transform([temple, flower, temple[:, ::-1, 1], flower[:, ::-1, 1]])
    similarity = rows[:2] @ rows[2:].T
    assert similarity.diagonal().min() > 0.6 > 0.3 > np.fliplr(similarity).diagonal().max()
