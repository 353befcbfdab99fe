"""A pretrained model gives its own embedding, or is refused."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from sklearn.preprocessing import normalize

from fewlabel import ImageEncoder, InputError, TextEncoder
from tiny_models import WINDOW, image_model, striped_images, text_model, texts_of_topics

TEXTS = ["moss", *texts_of_topics(5)[0]]
IMAGES = np.stack(np.split(striped_images(9, 32)[0], 3), axis=-1)
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16, "patch_size": 8}


def sentence_model(folder, pooling="mean", include_prompt=True, dense=False, **options):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    torch.manual_seed(0)
    layers = [Transformer(text_model(), max_seq_length=WINDOW), Pooling(32, pooling, include_prompt)]
    model = SentenceTransformer(modules=[*layers, Dense(32, 8)] if dense else layers, device="cpu", **options)
    model.save(str(folder), create_model_card=False)
    return model


PROMPT = {"prompts": {"topic": "the new survey of "}, "default_prompt_name": "topic"}


@pytest.mark.parametrize(
    "options",
    [
        {"pooling": "max"},
        {"pooling": "weightedmean"},
        {"pooling": ("cls", "lasttoken")},
        {"dense": True},
        PROMPT,
        PROMPT | {"include_prompt": False},
    ],
)
def test_a_sentence_model_gives_what_its_library_gives(options, tmp_path):
    wanted = sentence_model(tmp_path, **options).encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(TextEncoder(tmp_path).fit_transform(TEXTS), wanted, atol=0.01)


def test_the_prompt_opens_every_window(tmp_path):
    halves = ["moss " * (WINDOW - 6), "dose " * (WINDOW - 6)]
    wanted = sentence_model(tmp_path, **PROMPT).encode(halves, normalize_embeddings=True).sum(axis=0)
    np.testing.assert_allclose(TextEncoder(tmp_path).fit_transform(["".join(halves)]), normalize([wanted]), atol=0.01)


def test_a_later_layer_is_part_of_the_revision_and_is_never_unpickled(tmp_path):
    dense = sentence_model(tmp_path, dense=True)[2]
    revision = TextEncoder(tmp_path).fit(TEXTS).model_.revision
    (tmp_path / "2_Dense/model.safetensors").unlink()
    torch.save(dense.state_dict(), tmp_path / "2_Dense/pytorch_model.bin")
    with pytest.raises(InputError, match=f"and not {revision}"):
        TextEncoder(tmp_path, revision=revision).fit(TEXTS)
    with pytest.raises(InputError, match="2_Dense are pickled"):
        TextEncoder(tmp_path).fit_transform(TEXTS)


def test_no_code_of_a_model_is_run(tmp_path):
    sentence_model(tmp_path)
    modules = json.loads((tmp_path / "modules.json").read_text())
    modules[1]["type"] = "custom.Pooling"
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(InputError, match=r"custom\.Pooling"):
        TextEncoder(tmp_path).fit_transform(TEXTS)
    assert not (tmp_path / "ran").exists()


def test_a_model_without_its_vocabulary_is_refused(tmp_path):
    folder = shutil.copytree(text_model(), tmp_path / "model", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    with pytest.raises(InputError, match="tokenizer"):
        TextEncoder(folder).fit_transform(TEXTS)


@pytest.mark.parametrize(
    ("family", "options", "pool"),
    [
        ("swin", {"embed_dim": 8, "depths": [1], "num_heads": [2], "window_size": 4}, lambda out: out.pooler_output),
        ("siglip_vision_model", SMALL, lambda out: out.pooler_output),
        ("beit", SMALL, lambda out: out.pooler_output),
        ("ijepa", SMALL, lambda out: out.last_hidden_state.mean(1)),
        ("resnet", {"embedding_size": 8, "hidden_sizes": [16], "depths": [1]}, lambda out: out.pooler_output),
    ],
)
def test_an_image_model_is_pooled_as_its_own_classifier_is(family, options, pool, tmp_path):
    torch.manual_seed(0)
    network = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(family, image_size=32, **options))
    network.eval().save_pretrained(tmp_path)
    with torch.no_grad():
        wanted = pool(network(torch.tensor(IMAGES / 127.5 - 1).permute(0, 3, 1, 2).float())).flatten(1)
    np.testing.assert_allclose(ImageEncoder(tmp_path, size=32).fit_transform(IMAGES), normalize(wanted), atol=0.02)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ViT", {"image_mean": [0.1, 0.2, 0.3]}),
        ("ViT", {"do_normalize": False}),
        ("MobileViT", {"do_center_crop": False}),
        ("EfficientNet", {"rescale_offset": True, "rescale_factor": 1 / 127.5}),
    ],
)
def test_pixels_are_scaled_as_by_the_models_processor(name, options, tmp_path):
    folder = shutil.copytree(image_model(), tmp_path / "model")
    processor_type = getattr(transformers, f"{name}ImageProcessorPil", None)
    processor = (processor_type or getattr(transformers, f"{name}ImageProcessor"))(do_resize=False, **options)
    processor.save_pretrained(folder)
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(folder)(**processor(list(IMAGES), return_tensors="pt"))
    wanted = normalize(output.last_hidden_state[:, 0])
    np.testing.assert_allclose(ImageEncoder(folder, size=32).fit_transform(IMAGES), wanted, atol=0.002)


def test_an_image_model_with_missing_weights_is_refused(tmp_path):
    folder = shutil.copytree(image_model(), tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with pytest.raises(InputError, match="of its weights"):
        ImageEncoder(folder).fit_transform(IMAGES)
