"""Pretrained networks as modules from a batch to its embeddings. Encoders run them, and `DeepClassifier` tunes them."""

from inspect import signature
from typing import Any

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel.core.errors import InputError
from fewlabel.encoders.pretrained import Pretrained

PADDING = -1
MAX_WINDOW = 512
MAX_WINDOWS = 4


class Tokenizer:
    """A text model's tokenizer, and the `window` of tokens that the model was trained on."""

    def __init__(self, model: Pretrained) -> None:
        self.split = model.load("AutoTokenizer")
        trained_on = model.settings("sentence_bert_config.json").get("max_seq_length") or MAX_WINDOW
        self.window = min(trained_on, self.split.model_max_length, MAX_WINDOW)

    def windows(self, texts: list[str]) -> tuple[list[list[int]], np.ndarray]:
        """The token ids of each text's first few windows, and the position of the text of each."""
        # Tokens are shorter than 20 characters, so the rest need not be read. An empty text may give no token.
        texts = [text[: 20 * MAX_WINDOWS * self.window] or "." for text in texts]
        found = self.split(texts, truncation=True, max_length=self.window, return_overflowing_tokens=True)
        owners = np.array(found["overflow_to_sample_mapping"])
        early = np.flatnonzero(np.arange(len(owners)) - owners.searchsorted(owners) < MAX_WINDOWS)
        return [found["input_ids"][at] for at in early], owners[early]


class TextBody(nn.Module):
    """Texts × token ids, filled up with `PADDING`, to embeddings. A sentence model says how to pool; else the mean."""

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        self.network = model.network()
        if self.network.main_input_name != "input_ids":
            raise InputError(f"the model {model.name!r} does not take text")
        self.tokenizer, self.pooling = Tokenizer(model), model.settings("1_Pooling/config.json")

    def forward(self, tokens: Tensor) -> Tensor:
        """Texts × width."""
        lengths = (tokens != PADDING).sum(1)
        tokens = tokens[:, : int(lengths.max())].long()
        mask = tokens != PADDING
        states = _last_states(self.network, input_ids=tokens * mask, attention_mask=mask)
        if self.pooling.get("pooling_mode_cls_token") or self.pooling.get("pooling_mode") == "cls":
            return states[:, 0]
        if self.pooling.get("pooling_mode_lasttoken") or self.pooling.get("pooling_mode") == "lasttoken":
            return states[torch.arange(len(states)), lengths - 1]
        return (states * mask[..., None]).sum(1) / lengths[:, None]


class ImageBody(nn.Module):
    """Images × 1 or 3 channels × height × width, in [0, 1], to a transformer's first token or a CNN's mean."""

    mean: Tensor
    spread: Tensor

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        self.network = model.network()
        if self.network.main_input_name != "pixel_values":
            raise InputError(f"the model {model.name!r} is no backbone for images")
        settings = model.settings("preprocessor_config.json")
        self.register_buffer("mean", torch.tensor(settings.get("image_mean", 0.5)).reshape(-1, 1, 1))
        self.register_buffer("spread", torch.tensor(settings.get("image_std", 0.5)).reshape(-1, 1, 1))
        option = "interpolate_pos_encoding"  # Without it, a vision transformer takes one size only.
        self.options = {option: True} if option in signature(self.network.forward).parameters else {}

    def forward(self, images: Tensor) -> Tensor:
        """Images × width."""
        pixels = (images.expand(-1, 3, -1, -1) - self.mean) / self.spread
        states = _last_states(self.network, pixel_values=pixels, **self.options)
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))


def infer(body: nn.Module, batch: np.ndarray) -> np.ndarray:
    """The embeddings of a batch, each of length 1."""
    with torch.inference_mode():
        return F.normalize(body(torch.as_tensor(batch, device=next(body.parameters()).device))).cpu().numpy()


def _last_states(network: nn.Module, **inputs: Any) -> Tensor:
    """A processor that has bfloat16 multiplies in it, which is three times as fast and moves a cosine by 10⁻⁴."""
    features = get_host_cpu_features()
    with torch.autocast("cpu", torch.bfloat16, bool(features.get("avx512bf16") or features.get("amx-bf16"))):
        return network(**inputs).last_hidden_state.float()
