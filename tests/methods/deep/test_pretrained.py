import pickle

import numpy as np
import pytest
import torch
from sklearn.preprocessing import normalize

from fewlabel import DeepClassifier, ImageEncoder, InputError, NotApplicable, TextEncoder
from fewlabel.methods.deep.pretrained import TokenInputs
from tiny_models import image_model, striped_images, text_model, texts_of_topics

TEXTS, TOPIC = texts_of_topics(80)
Y = np.where(np.arange(80) < 20, TOPIC, np.nan)
QUICK = {"steps": 100, "batch_size": 8, "unlabeled_batch_size": 8, "learning_rate": 0.003, "random_state": 0}


@pytest.mark.parametrize("method", ["uda", "three_stage"])
def test_it_tunes_the_last_part_of_a_text_model(method):
    model = DeepClassifier(method, network=TextEncoder(text_model()), **QUICK).fit(TEXTS[:60], Y[:60])
    assert pickle.loads(pickle.dumps(model)).score([*TEXTS[60:-1], None], TOPIC[60:]) > 0.8
    before = model.pretrained_.body().parameters()
    after = model.network_.body.parameters()
    changed = [not torch.equal(*pair) for pair in zip(before, after, strict=True)]
    assert any(changed)
    assert not any(changed[: len(changed) // 2])


def test_before_tuning_the_body_is_the_encoder():
    images, _ = striped_images(12)
    images[0, 0, :2] = 0, 255
    for encoder, X in [
        (ImageEncoder(image_model(), size=32), images),
        (TextEncoder(text_model()), ["moss", *TEXTS[:11]]),
    ]:
        model = DeepClassifier("uda", network=encoder, steps=2, learning_rate=1e-12).fit(X, Y[:12])
        np.testing.assert_allclose(normalize(model.embed(X)), encoder.fit_transform(X), atol=0.01)


def test_a_strong_view_drops_inner_tokens_and_keeps_their_order():
    tokens = torch.tensor([[*range(1, 41), -1, -1]] * 50, dtype=torch.float32)
    views = TokenInputs().augment(tokens, True)
    for view in views.tolist():
        kept = [token for token in view if token > 0]
        assert view == [1, *sorted(kept)[1:-1], 40] + [-1] * (42 - len(kept))
    assert 0.25 < 1 - ((views > 0).sum() - 100) / (50 * 38) < 0.35


def test_what_cannot_be_tuned_is_refused():
    with pytest.raises(InputError, match="must have a pretrained model"):
        DeepClassifier(network=TextEncoder("ngrams")).fit(TEXTS, Y)
    with pytest.raises(NotApplicable, match="VAT needs inputs that are numbers"):
        DeepClassifier("vat", network=TextEncoder(text_model())).fit(TEXTS, Y)
