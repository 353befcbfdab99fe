"""A pretrained text or image model as the body of a `DeepClassifier`."""

import numpy as np
import torch
from sklearn.base import clone
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel.core.errors import InputError
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.typing import MatrixLike
from fewlabel.encoders.backbones import PADDING, ImageBackbone, TextBackbone
from fewlabel.encoders.image import ImageEncoder
from fewlabel.encoders.pretrained import Pretrained
from fewlabel.encoders.text import TextEncoder, as_texts

# The default schedule of fine-tuning.
STEPS = 300
LEARNING_RATE = 2e-4
# The share of the weight tensors, counted from the output, that is trained. The others stay frozen.
TUNED_SHARE = 1 / 3
# Embeddings of this length let a new head learn at a rate that the pretrained weights can bear.
LENGTH = 30.0
# A text is cut after this many tokens.
MAX_TOKENS = 128
# The share of a text's tokens that a strong augmentation drops.
DROPPED_SHARE = 0.3
# Three channels, in single precision and in the copies that the input check makes.
BYTES_PER_PIXEL = 48


class PretrainedInputs:
    """Turns `X` into what the `encoder`'s network takes: rows of token ids, or images × side × side × 3."""

    def __init__(self, encoder: TextEncoder | ImageEncoder, X: MatrixLike) -> None:
        self.encoder = clone(encoder).fit(X)
        if self.encoder.model_ is None:
            raise InputError(f"network must have a pretrained model, and {encoder.model!r} is none")
        self.tokenizer = TextBackbone(self.encoder.model_).tokenizer if isinstance(encoder, TextEncoder) else None

    def __call__(self, X: MatrixLike) -> np.ndarray:
        """The pixels of each image, or the first 128 tokens of each text."""
        if self.tokenizer is None:
            side = min(self.encoder.size_, self.encoder.longest_side_)
            remedy = "lower the encoder's size, or take a sample"
            check_memory(BYTES_PER_PIXEL * len(X) * side**2, f"{len(X):,} images", remedy)
            return self.encoder.pixels(X, side)

        texts = as_texts(X)
        windows, text_of_window = self.tokenizer.windows(texts)
        tokens = np.full((len(texts), MAX_TOKENS), PADDING)
        for row, first_window in enumerate(text_of_window.searchsorted(np.arange(len(texts)))):
            kept = windows[first_window][:MAX_TOKENS]
            tokens[row, : len(kept)] = kept
        return tokens

    def body(self) -> nn.Module:
        """A new copy of the network, of which the last third is trained."""
        return TunedBody(self.encoder.model_, side=None if self.tokenizer else self.encoder.size_)


class TunedBody(nn.Module):
    """A pretrained model whose last part is trained, and whose embeddings all have the length `LENGTH`.

    With a `side` it takes images, and enlarges them to that. Without one it takes tokens.
    """

    def __init__(self, model: Pretrained, side: int | None) -> None:
        super().__init__()
        self.side = side
        self.body = ImageBackbone(model) if side else TextBackbone(model)

        weights = list(self.body.parameters())
        n_frozen = int(len(weights) * (1 - TUNED_SHARE))
        for weight in weights[:n_frozen]:
            weight.requires_grad_(False)

    def forward(self, x: Tensor) -> Tensor:
        """The embeddings, as rows × width."""
        if self.side:
            x = F.interpolate(x, self.side, mode="bicubic")
        return LENGTH * F.normalize(self.body(x))


class TokenInputs:
    """Encodes and augments rows of token ids."""

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The ids as float32, which holds them exactly."""
        return values.astype(np.float32)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """If strong, drop random tokens, but never the first or the last. If weak, rely on the model's dropout."""
        if not strong:
            return x
        places = torch.arange(x.shape[1], device=x.device)
        last_places = (x != PADDING).sum(1, keepdim=True) - 1
        is_lost = (places > 0) & (places < last_places) & (torch.rand_like(x) < DROPPED_SHARE)

        kept_first = is_lost.int().argsort(dim=1, stable=True)
        return x.masked_fill(is_lost, PADDING).gather(1, kept_first)
