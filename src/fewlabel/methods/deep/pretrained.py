"""A pretrained text or image model as the body of a `DeepClassifier`."""

from typing import Any

import numpy as np
import torch
from sklearn.base import clone
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel.core.errors import InputError
from fewlabel.core.learning.memory import check_memory
from fewlabel.encoders.bodies import PADDING, ImageBody, TextBody, Tokenizer
from fewlabel.encoders.image import ImageEncoder
from fewlabel.encoders.text import TextEncoder, as_texts

STEPS = 300
LEARNING_RATE = 2e-4
TUNED_SHARE = 1 / 3
# Embeddings of this length let a new head learn at a rate that the pretrained weights can bear.
LENGTH = 30.0
MAX_TOKENS = 128


class PretrainedInputs:
    """Turns `X` into what the `encoder`'s network takes: rows of token ids, or images × side × side × 3."""

    def __init__(self, encoder: TextEncoder | ImageEncoder, X: Any) -> None:
        self.encoder = clone(encoder).fit(X)
        if self.encoder.model_ is None:
            raise InputError(f"network must have a pretrained model, and {encoder.model!r} is none")
        self.tokenizer = Tokenizer(self.encoder.model_) if isinstance(encoder, TextEncoder) else None

    def __call__(self, X: Any) -> np.ndarray:
        """Of a text, the first 128 tokens."""
        if self.tokenizer is None:
            side = min(self.encoder.size_, self.encoder.largest_)
            check_memory(48 * len(X) * side**2, f"{len(X):,} images", "lower the encoder's size, or take a sample")
            return self.encoder.pixels(X, side)
        texts = as_texts(X)
        windows, owners = self.tokenizer.windows(texts)
        tokens = np.full((len(texts), MAX_TOKENS), PADDING)
        for row, at in zip(tokens, owners.searchsorted(np.arange(len(texts))), strict=True):
            row[: len(windows[at])] = windows[at][:MAX_TOKENS]
        return tokens

    def body(self) -> nn.Module:
        """A new copy, of which the last third is trained."""
        return TunedBody(self.encoder)


class TunedBody(nn.Module):
    """A batch to embeddings of one length."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.side = getattr(encoder, "size_", None)
        self.body = (ImageBody if self.side else TextBody)(encoder.model_)
        weights = list(self.body.parameters())
        for weight in weights[: int(len(weights) * (1 - TUNED_SHARE))]:
            weight.requires_grad_(False)

    def forward(self, x: Tensor) -> Tensor:
        """Rows × width."""
        return LENGTH * F.normalize(self.body(F.interpolate(x, self.side, mode="bicubic") if self.side else x))


class TokenInputs:
    """Rows of token ids."""

    def encode(self, values: np.ndarray) -> np.ndarray:
        """As float32, which holds them exactly."""
        return values.astype(np.float32)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """A strong view loses 30% of the tokens, but for the first and the last. A weak one has dropout only."""
        if not strong:
            return x
        places = torch.arange(x.shape[1], device=x.device)
        is_inner = (places > 0) & (places < (x != PADDING).sum(1, keepdim=True) - 1)
        lost = is_inner & (torch.rand_like(x) < 0.3)
        return x.masked_fill(lost, PADDING).gather(1, lost.int().argsort(dim=1, stable=True))
