"""Tiny pretrained models with random weights, saved as the hub's are, and texts and images to try them on."""

import io
import json
import tempfile
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path

import numpy as np

TOPICS = [
    ["soil", "moss", "alpine", "fungi", "meadow", "survey", "lichen", "root"],
    ["trial", "therapy", "placebo", "patients", "dose", "clinic", "nurse", "fever"],
]
FILLERS = ["the", "of", "a", "with", "in", "new"]
WINDOW = 16


def texts_of_topics(n=120, topics=TOPICS, n_words=8):
    """In the order 0, 1, 0, 1, …"""
    rng, topic = np.random.default_rng(0), np.arange(n) % len(topics)
    return [" ".join([rng.choice(topics[k]), *rng.choice(topics[k] + FILLERS, n_words - 1)]) for k in topic], topic


def striped_images(n=60, side=24):
    """Stripes that lie or stand, in the order 0, 1, 0, 1, …"""
    rng, standing = np.random.default_rng(0), np.arange(n) % 2
    waves = np.sin(np.arange(side) * 0.8 + rng.uniform(0, 0.8, (n, 1)))
    images = np.where(standing[:, None, None], waves[:, None, :], waves[:, :, None])
    return (128 + 90 * images + rng.normal(0, 8, (n, side, side))).clip(0, 255).astype(np.uint8), standing


@cache
def _home():
    return tempfile.TemporaryDirectory()


def _save(network, folder):
    with redirect_stderr(io.StringIO()):  # It draws a bar.
        network.save_pretrained(folder)


@cache
def text_model(pooling="mean_tokens"):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = Path(tempfile.mkdtemp(dir=_home().name))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TOPICS[0], *TOPICS[1], *FILLERS]
    config = BertConfig(
        vocab_size=len(words), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        _save(BertModel(config), folder)
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": WINDOW}))
    return str(folder)


@cache
def image_model():
    import torch
    from transformers import ViTConfig, ViTModel

    folder = Path(_home().name) / "vit"
    config = ViTConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32, image_size=32, patch_size=16
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        _save(ViTModel(config), folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.4] * 3, "image_std": [0.2] * 3}))
    return str(folder)


def noisy_embedding(n=400, shares=(0.25,) * 4, noise=2.2):
    """Rows of length 1 around a direction for each class. With even shares, the first rows have each class in turn."""
    rng = np.random.default_rng(0)
    classes = rng.choice(len(shares), n, p=shares) if np.ptp(shares) else np.arange(n) % len(shares)
    rows = rng.normal(size=(len(shares), 64))[classes] + noise * rng.normal(size=(n, 64))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True), classes
